/*
 * hash.c
 *		The server's hash tables, as binary trees ordered by hash.  Entries never move or go.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/hsearch.h"

/* The entry follows its node. */
typedef struct HashNode
{
	struct HashNode *children[2];
	uint32 hash;
} HashNode;

struct HTAB
{
	HASHCTL control;
	HashNode *root;
	long count;
};

HTAB *
hash_create(const char *tabname, long nelem, const HASHCTL *info, int flags)
{
	HTAB *table = MemoryContextAllocZero(info->hcxt, sizeof(HTAB));

	table->control = *info;
	if (flags & HASH_BLOBS)
	{
		table->control.hash = tag_hash;
		table->control.match = memcmp;
	}
	return table;
}

void *
hash_search(HTAB *hashp, const void *keyPtr, HASHACTION action, bool *foundPtr)
{
	const HASHCTL *control = &hashp->control;
	uint32 hash = control->hash(keyPtr, control->keysize);
	HashNode **link = &hashp->root;

	while (*link &&
		   ((*link)->hash != hash || control->match(*link + 1, keyPtr, control->keysize)))
		link = &(*link)->children[hash > (*link)->hash];

	if (foundPtr != NULL)
		*foundPtr = *link != NULL;
	if (*link == NULL && action == HASH_ENTER)
	{
		*link = MemoryContextAlloc(control->hcxt, sizeof(HashNode) + control->entrysize);
		**link = (HashNode){.hash = hash};
		memcpy(*link + 1, keyPtr, control->keysize);
		hashp->count++;
	}
	return *link ? *link + 1 : NULL;
}

long
hash_get_num_entries(HTAB *hashp)
{
	return hashp->count;
}
