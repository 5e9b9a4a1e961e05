/*
 * pointer.c
 *		Writing and reading JSON pointers, such as /customer/phones/0.
 *
 * A token is the part between two slashes.  In it, "~0" stands for "~" and "~1" for "/".
 */
#include "postgres.h"

#include "fields/pointer.h"

/* Adds a token to a pointer: the name, escaped, or the index if the name is NULL. */
void
pointer_append(StringInfo pointer, const char *name, int index)
{
	if (name == NULL)
	{
		appendStringInfo(pointer, "/%d", index);
		return;
	}

	appendStringInfoChar(pointer, '/');
	for (; *name; name++)
	{
		if (*name == '~')
			appendStringInfoString(pointer, "~0");
		else if (*name == '/')
			appendStringInfoString(pointer, "~1");
		else
			appendStringInfoCharMacro(pointer, *name);
	}
}

/* Takes the first token off a pointer and unescapes it.  Returns NULL at the end. */
char *
pointer_next_token(const char **pointer)
{
	const char *p = *pointer;
	char *token;
	char *out;

	if (*p != '/')
		return NULL;

	p++;
	*pointer = p + strcspn(p, "/");
	out = token = palloc(*pointer - p + 1);
	while (p < *pointer)
	{
		if (p[0] == '~' && p[1] == '0')
		{
			*out++ = '~';
			p += 2;
		}
		else if (p[0] == '~' && p[1] == '1')
		{
			*out++ = '/';
			p += 2;
		}
		else
			*out++ = *p++;
	}
	*out = '\0';
	return token;
}

/* The array index that a token spells, or -1.  One too large to hold becomes the largest. */
int64
pointer_index(const char *token)
{
	size_t digits = strspn(token, "0123456789");
	bool is_number = digits > 0 && token[digits] == '\0';
	bool has_leading_zero = token[0] == '0' && digits > 1;

	if (!is_number || has_leading_zero)
		return -1;
	return strtoll(token, NULL, 10);
}
