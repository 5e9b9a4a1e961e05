/*
 * tree.h
 *		JSON as a tree that can be searched and edited, for schemas.
 *
 * A tree lasts as long as the memory context in which it was parsed.  It is never written back
 * into a spec.
 */
#ifndef FLOWRULES_JSON_TREE_H
#define FLOWRULES_JSON_TREE_H

#include "json/span.h"

/* One value.  NULL is an absent one, which JSON's null is not. */
typedef struct Tree Tree;

typedef struct TreeItem
{
	const char *name; /* NULL in an array */
	Tree *value;
} TreeItem;

extern Tree *tree_parse(Span text, const char *what);
extern SpanKind tree_kind(Tree *tree);
extern bool tree_is_true(Tree *tree);
extern const char *tree_string(Tree *tree);
extern const char *tree_number(Tree *tree);
extern Tree *tree_member(Tree *object, const char *name);
extern Tree *tree_element(Tree *array, int64 index);
extern TreeItem *tree_items(Tree *container, int *count);
extern void tree_set(Tree *object, const char *name, Tree *value);
extern void tree_remove(Tree *object, const char *name);
extern void tree_annotate(Tree *tree, void *annotation);
extern void *tree_annotation(Tree *tree);

#endif
