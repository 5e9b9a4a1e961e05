/*
 * chance.c
 *		Choices that a seed repeats.
 */
#include "postgres.h"

#include "common/pg_prng.h"

#include "chance.h"

static pg_prng_state state;

void
chance_seed(uint64 seed)
{
	pg_prng_seed(&state, seed);
}

int
chance_below(int bound)
{
	return (int) (pg_prng_uint32(&state) % bound);
}

bool
one_in(int times)
{
	return chance_below(times) == 0;
}

void *
chance_member(const List *list)
{
	return list_nth(list, chance_below(list_length(list)));
}
