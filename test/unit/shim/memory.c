/*
 * memory.c
 *		Memory contexts in which each chunk is its own malloc(), so that the address sanitizer
 *		knows where it ends.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/memutils.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

typedef struct Context
{
	dlist_node sibling;
	dlist_head children;
	dlist_head chunks;
	MemoryContextCallback *callbacks;
} Context;

static Context top;
MemoryContext CurrentMemoryContext = (MemoryContext) &top;

static dlist_node *
header_of(void *pointer)
{
	return (dlist_node *) pointer - 1;
}

void *
MemoryContextAlloc(MemoryContext context, Size size)
{
	dlist_node *header = AllocSizeIsValid(size) ? malloc(sizeof(dlist_node) + size) : NULL;

	if (header == NULL)
		abort();
	dlist_push_head(&((Context *) context)->chunks, header);
	return header + 1;
}

void *
MemoryContextAllocZero(MemoryContext context, Size size)
{
	return memset(MemoryContextAlloc(context, size), 0, size);
}

void *
MemoryContextAllocExtended(MemoryContext context, Size size, int flags)
{
	return flags & MCXT_ALLOC_ZERO ? MemoryContextAllocZero(context, size)
								   : MemoryContextAlloc(context, size);
}

void *
palloc(Size size)
{
	return MemoryContextAlloc(CurrentMemoryContext, size);
}

void *
palloc0(Size size)
{
	return MemoryContextAllocZero(CurrentMemoryContext, size);
}

void *
repalloc(void *pointer, Size size)
{
	dlist_node *header = realloc(header_of(pointer), sizeof(dlist_node) + size);

	if (header == NULL)
		abort();
	header->prev->next = header->next->prev = header;
	return header + 1;
}

void
pfree(void *pointer)
{
	dlist_delete(header_of(pointer));
	free(header_of(pointer));
}

char *
pnstrdup(const char *in, Size len)
{
	size_t length = strnlen(in, len);
	char *copy = memcpy(palloc(length + 1), in, length);

	copy[length] = '\0';
	return copy;
}

char *
pstrdup(const char *in)
{
	return pnstrdup(in, strlen(in));
}

text *
cstring_to_text(const char *s)
{
	size_t length = strlen(s);
	text *result = palloc(VARHDRSZ + length);

	SET_VARSIZE(result, VARHDRSZ + length);
	memcpy(VARDATA(result), s, VARSIZE(result) - VARHDRSZ);
	return result;
}

MemoryContext
AllocSetContextCreateInternal(MemoryContext parent, const char *name, Size minContextSize,
							  Size initBlockSize, Size maxBlockSize)
{
	Context *context = MemoryContextAllocZero(parent, sizeof(Context));

	dlist_push_head(&((Context *) parent)->children, &context->sibling);
	return (MemoryContext) context;
}

void
MemoryContextRegisterResetCallback(MemoryContext context, MemoryContextCallback *cb)
{
	cb->next = ((Context *) context)->callbacks;
	((Context *) context)->callbacks = cb;
}

void
MemoryContextDelete(MemoryContext context)
{
	Context *self = (Context *) context;
	dlist_mutable_iter each;

	dlist_foreach_modify(each, &self->children) MemoryContextDelete((MemoryContext) each.cur);
	for (MemoryContextCallback *cb = self->callbacks; cb != NULL; cb = cb->next)
		cb->func(cb->arg);
	dlist_foreach_modify(each, &self->chunks) free(each.cur);
	dlist_delete(&self->sibling);
	pfree(self);
}

void
escape_json(StringInfo buf, const char *str)
{
	appendStringInfoChar(buf, '"');
	for (; *str != '\0'; str++)
	{
		if (*str == '"' || *str == '\\' || (unsigned char) *str < ' ')
			appendStringInfo(buf, "\\u%04x", *str);
		else
			appendStringInfoChar(buf, *str);
	}
	appendStringInfoChar(buf, '"');
}

/* For UTF-8, the only encoding that flowrules runs under. */
int
pg_mbcliplen(const char *mbstr, int len, int limit)
{
	while (limit > 0 && limit < len && (mbstr[limit] & 0xC0) == 0x80)
		limit--;
	return Min(len, limit);
}
