/*
 * list.c
 *		The server's lists of pointers.
 */
#include "postgres.h"

#include "nodes/pg_list.h"

List *
lappend(List *list, void *datum)
{
	if (list == NIL)
	{
		list = palloc(sizeof(List));
		*list =
			(List){.type = T_List, .max_length = 2, .elements = palloc(2 * sizeof(ListCell))};
	}
	else if (list->length == list->max_length)
	{
		list->max_length *= 2;
		list->elements = repalloc(list->elements, list->max_length * sizeof(ListCell));
	}
	list->elements[list->length++].ptr_value = datum;
	return list;
}

static int
compare_cells(const void *a, const void *b, void *comparator)
{
	return (*(list_sort_comparator *) comparator)(a, b);
}

void
list_sort(List *list, list_sort_comparator cmp)
{
	if (list != NIL)
		qsort_arg(list->elements, list->length, sizeof(ListCell), compare_cells, &cmp);
}

void
list_free(List *list)
{
	if (list == NIL)
		return;
	pfree(list->elements);
	pfree(list);
}

void
list_free_deep(List *list)
{
	for (int i = 0; i < list_length(list); i++)
		pfree(list_nth(list, i));
	list_free(list);
}

List *
list_append_unique_ptr(List *list, void *datum)
{
	for (int i = 0; i < list_length(list); i++)
	{
		if (list_nth(list, i) == datum)
			return list;
	}
	return lappend(list, datum);
}

List *
list_make1_impl(NodeTag t, ListCell datum1)
{
	return lappend(NIL, datum1.ptr_value);
}

List *
list_concat(List *list1, const List *list2)
{
	for (int i = 0; i < list_length(list2); i++)
		list1 = lappend(list1, list_nth(list2, i));
	return list1;
}
