/*
 * url.c
 *		Resolving the URLs that name schemas.
 *
 * Flow follows the WHATWG URL standard, so two spellings are one name if that standard writes
 * them alike.  Hosts are only put in lower case: a schema's URL is never fetched.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "fields/url.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define HEX_DIGITS "0123456789abcdefABCDEF"

/* What each part percent-encodes, besides controls and anything beyond ASCII. */
#define PATH_ENCODED " \"<>`{}"
#define QUERY_ENCODED " \"<>"
#define FRAGMENT_ENCODED " \"<>`"

/* The parts, without their delimiters.  Only the path is never NULL. */
typedef struct Url
{
	char *scheme;
	char *authority;
	char *path;
	char *query;
	char *fragment;
} Url;

/* The default port of a scheme that the standard treats specially, or NULL for any other. */
static const char *
special_port(const char *scheme)
{
	static const char *const ports[][2] = {{"http", ":80"}, {"https", ":443"}, {"ws", ":80"},
										   {"wss", ":443"}, {"ftp", ":21"},	   {"file", ":"}};

	if (scheme == NULL)
		return NULL;

	for (size_t i = 0; i < lengthof(ports); i++)
	{
		if (strcmp(scheme, ports[i][0]) == 0)
			return ports[i][1];
	}
	return NULL;
}

static char *
lower_case(char *text)
{
	for (char *p = text; *p; p++)
		*p = (char) pg_ascii_tolower((unsigned char) *p);
	return text;
}

/* Ends the text at a delimiter, and returns what followed it. */
static char *
cut(char *text, char delimiter)
{
	char *found = strchr(text, delimiter);

	if (found == NULL)
		return NULL;
	*found = '\0';
	return found + 1;
}

static char *
strip_blanks(const char *text)
{
	char *copy = palloc0(strlen(text) + 1);
	char *out = copy;

	for (; *text; text++)
	{
		if (!strchr("\t\n\r", *text) && (out > copy || (unsigned char) *text > ' '))
			*out++ = *text;
	}
	while (out > copy && (unsigned char) out[-1] <= ' ')
		*--out = '\0';
	return copy;
}

static Url
split(const char *text, const char *base_scheme)
{
	char *rest = strip_blanks(text);
	size_t length = strspn(rest, LETTERS "0123456789+-.");
	Url url = {0};

	url.fragment = cut(rest, '#');
	url.query = cut(rest, '?');
	if (strspn(rest, LETTERS) > 0 && rest[length] == ':')
	{
		url.scheme = lower_case(pnstrdup(rest, length));
		rest += length + 1;
	}
	if (special_port(url.scheme ? url.scheme : base_scheme))
	{
		for (char *p = rest; (p = strchr(p, '\\')) != NULL;)
			*p = '/';
	}
	if (rest[0] == '/' && rest[1] == '/')
	{
		length = strcspn(rest + 2, "/");
		url.authority = pnstrdup(rest + 2, length);
		rest += 2 + length;
	}
	url.path = rest;
	return url;
}

static void
append_encoded(StringInfo out, const char *text, const char *encoded)
{
	for (const unsigned char *p = (const unsigned char *) text; *p; p++)
	{
		if (*p < ' ' || *p > '~' || strchr(encoded, *p))
			appendStringInfo(out, "%%%02X", *p);
		else
			appendStringInfoCharMacro(out, (char) *p);
	}
}

static void
append_authority(StringInfo out, char *authority, const char *default_port)
{
	if (default_port)
	{
		char *user_end = strrchr(authority, '@');
		char *port = strrchr(lower_case(user_end ? user_end : authority), ':');

		if (port && (port[1] == '\0' || strcmp(port, default_port) == 0))
			*port = '\0';
	}
	appendStringInfoString(out, "//");
	append_encoded(out, authority, "");
}

/* How many dots a segment is made of, or 0 if it has anything else. */
static int
count_dots(const char *segment)
{
	int dots = 0;

	for (; *segment; dots++)
	{
		if (*segment != '.' && pg_strncasecmp(segment, "%2e", 3) != 0)
			return 0;
		segment += *segment == '.' ? 1 : 3;
	}
	return dots;
}

/* Appends a path that starts with a slash, less its dot segments. */
static void
append_path(StringInfo out, char *path)
{
	int start = out->len;
	char *next;

	for (char *segment = path + 1; segment; segment = next)
	{
		int dots;

		CHECK_FOR_INTERRUPTS();
		next = cut(segment, '/');
		dots = count_dots(segment);
		if (dots == 2 && out->len > start)
		{
			out->len = (int) (strrchr(out->data, '/') - out->data);
			out->data[out->len] = '\0';
		}
		if (dots != 1 && dots != 2)
		{
			appendStringInfoChar(out, '/');
			append_encoded(out, segment, PATH_ENCODED);
		}
		else if (next == NULL)
			appendStringInfoChar(out, '/');
	}
}

static char *
join_parts(const Url *url)
{
	const char *default_port = special_port(url->scheme);
	StringInfoData out;
	char *text;

	initStringInfo(&out);
	appendStringInfo(&out, "%s:", url->scheme);
	if (url->authority)
		append_authority(&out, url->authority, default_port);
	else if (default_port)
		appendStringInfoString(&out, url->path[0] == '/' ? "//" : "///");

	if (url->path[0] == '/')
		append_path(&out, url->path);
	else
		append_encoded(&out, default_port && url->authority ? "/" : url->path, "");

	if (url->query)
	{
		appendStringInfoChar(&out, '?');
		append_encoded(&out, url->query, default_port ? QUERY_ENCODED "'" : QUERY_ENCODED);
	}
	if (url->fragment && url->fragment[0])
	{
		appendStringInfoChar(&out, '#');
		append_encoded(&out, url->fragment, FRAGMENT_ENCODED);
	}
	text = pstrdup(out.data);
	pfree(out.data);
	return text;
}

/*
 * The normal form of a reference, without an empty fragment.  Returns NULL if it is relative
 * to a base that has no directories, such as a URN.
 */
char *
url_resolve(const char *base_text, const char *reference)
{
	Url base = split(base_text, NULL);
	Url url = split(reference, base.scheme);

	/* After a special scheme that the base has too, the rest may still be relative. */
	if (url.scheme &&
		!(base.scheme && special_port(base.scheme) && strcmp(url.scheme, base.scheme) == 0))
		return join_parts(&url);

	if (!base.authority && base.path[0] != '/' && (url.authority || url.path[0] || url.query))
		return NULL;

	url.scheme = base.scheme;
	if (url.authority)
		return join_parts(&url);

	url.authority = base.authority;
	if (url.path[0] == '\0')
	{
		url.path = base.path;
		if (url.query == NULL)
			url.query = base.query;
	}
	else if (url.path[0] != '/')
	{
		char *last_slash = strrchr(base.path, '/');

		if (last_slash)
			*last_slash = '\0';
		url.path = psprintf("%s/%s", base.path, url.path);
	}
	return join_parts(&url);
}

char *
url_without_fragment(const char *url)
{
	return pnstrdup(url, strcspn(url, "#"));
}

/* The fragment, empty if there is none, with its bytes spelled as span_string() would. */
char *
url_decoded_fragment(const char *url)
{
	const char *hash = strchr(url, '#');
	StringInfoData out;

	initStringInfo(&out);
	for (const char *p = hash ? hash + 1 : ""; *p; p++)
	{
		char c = *p;

		if (c == '%' && p[1] && p[2] && strchr(HEX_DIGITS, p[1]) && strchr(HEX_DIGITS, p[2]))
		{
			c = (char) strtol((char[]){p[1], p[2], '\0'}, NULL, 16);
			p += 2;
		}
		if (c == '\0')
			appendStringInfoString(&out, "\xEF\xBF\xBD"
										 "0000");
		else
			appendStringInfoCharMacro(&out, c);
	}
	return out.data;
}
