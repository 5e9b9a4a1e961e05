/*
 * root.c
 *		Reading a file source's root from its endpoint config, where no discover can tell.
 *
 * A file source discovers one binding, its root: the folder that the config points at.  The
 * settings {"bucket": "acme", "prefix": "logs/"} are said to spell the stream "acme/logs/".
 * Connectors name their settings differently, so only the values are looked at.
 */
#include "postgres.h"

#include "model/root.h"

/* More than any connector joins into its root.  It bounds the work for one stream. */
#define MAX_ROOT_SETTINGS 4

/*
 * How many bytes at the start of a path a setting spells, as whole parts between slashes.  For
 * the path "acme/logs", "acme/" gives 4 and "ac" gives -1, as does any other place.  A setting
 * that is empty or no string gives 0.
 */
static int
spelled_length(const char *path, Span setting)
{
	const char *value = span_kind(setting) == SPAN_STRING ? span_string(setting) : "";
	int length;

	value += strspn(value, "/");
	length = (int) strlen(value);
	while (length > 0 && value[length - 1] == '/')
		length--;

	if (length == 0)
		return 0;
	if (strncmp(path, value, length) != 0)
		return -1;
	if (path[length] != '/' && path[length] != '\0')
		return -1;
	return length;
}

/*
 * Most connectors join a few settings into their root, such as a bucket and a prefix.  Follows a
 * stream for as long as settings spell it, and says whether they spell it all.  Sets *moved if
 * one of them names another place in the new config.
 */
static bool
follow_settings(const char *stream, Span config, Span new_config, bool *moved)
{
	for (int parts = 0;; parts++)
	{
		Span key = NO_SPAN;
		int longest = 0;

		stream += strspn(stream, "/");
		if (*stream == '\0')
			return true;

		foreach_item(setting, config)
		{
			int length = spelled_length(stream, setting.value);

			if (length > longest)
			{
				key = setting.key;
				longest = length;
			}
		}
		if (longest == 0 || parts == MAX_ROOT_SETTINGS)
			return false;
		if (spelled_length(stream, span_member(new_config, span_string(key))) < 0)
			*moved = true;
		stream += longest;
	}
}

/* Do some of the config's settings, joined by slashes, make up the whole stream? */
static bool
config_spells(Span config, const char *stream)
{
	bool moved = false;

	return follow_settings(stream, config, NO_SPAN, &moved);
}

/* Did "config" point at "root", until it was edited into "new_config" with "new_root"? */
bool
root_has_moved(const char *root, Span config, const char *new_root, Span new_config)
{
	if (!config_spells(config, root))
		return false;
	if (!config_spells(new_config, root))
		return true;

	/* Both configs name the old root.  It has moved if the old one did not name the new root. */
	return !config_spells(config, new_root);
}

/* Does a stream name a bucket or a folder from which the config has moved away? */
bool
stream_is_left_behind(const char *stream, Span config, Span new_config)
{
	bool moved = false;

	(void) follow_settings(stream, config, new_config, &moved);
	return moved;
}
