/*
 * url.c
 *		Resolving the URLs in a schema's $id and $ref.
 *
 * uriparser follows RFC 3986, and Flow the WHATWG URL standard, which accepts more spellings
 * and makes more of them equal.  So a URL is respelled before and after it is resolved.
 * Nothing is ever fetched.
 */
#include "postgres.h"

#include <uriparser/Uri.h>

#include "lib/stringinfo.h"

#include "fields/url.h"

/* Without the fragment.  uriparser recurses for each character, and checks no stack depth. */
#define MAX_URL_BYTES 4096

/* Resolving can add a few delimiters. */
#define URL_BUFFER_BYTES (MAX_URL_BYTES + 8)

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/*
 * The default port of a URL whose scheme WHATWG calls special, or NULL for any other scheme.
 * The standard has rules of their own for special URLs: a backslash is a slash, for one.
 */
static const char *
special_port(const char *url)
{
	static const char *const ports[][2] = {{"http:", "80"}, {"https:", "443"}, {"ws:", "80"},
										   {"wss:", "443"}, {"ftp:", "21"},	   {"file:", ""}};

	for (size_t i = 0; i < lengthof(ports); i++)
	{
		if (pg_strncasecmp(url, ports[i][0], strlen(ports[i][0])) == 0)
			return ports[i][1];
	}
	return NULL;
}

/* Percent-encodes controls, anything beyond ASCII, and the characters given. */
static void
append_encoded(StringInfo out, char c, const char *encoded)
{
	bool is_visible_ascii = (unsigned char) c > ' ' && (unsigned char) c <= '~';

	if (!is_visible_ascii || strchr(encoded, c))
		appendStringInfo(out, "%%%02X", (unsigned char) c);
	else
		appendStringInfoCharMacro(out, c);
}

/* Does the reference start with a scheme, such as "https:"? */
static bool
has_scheme(const char *reference)
{
	return strspn(reference, LETTERS) > 0 &&
		   reference[strspn(reference, LETTERS "0123456789+-.")] == ':';
}

static bool
starts_with_two_hex_digits(const char *text)
{
	return isxdigit((unsigned char) text[0]) && isxdigit((unsigned char) text[1]);
}

/* Appends what precedes a reference's fragment, spelled as RFC 3986 requires. */
static void
append_resource(StringInfo out, const char *reference, bool is_special)
{
	/* Brackets may stand only around an IPv6 address. */
	const char *encoded = strstr(reference, "//[") ? "\"<>\\^`{|}" : "\"<>\\^`{|}[]";
	const char *delimiters = is_special ? ":/?#\\" : ":/?#";
	char first_delimiter = reference[strcspn(reference, delimiters)];

	/* A path such as "1:2" would be read as a malformed scheme, but "./1:2" is not. */
	if (!has_scheme(reference) && first_delimiter == ':')
		appendStringInfoString(out, "./");

	for (const char *p = reference; *p != '\0' && *p != '#'; p++)
	{
		if (pg_strncasecmp(p, "%2e", 3) == 0)
		{
			appendStringInfoChar(out, '.');
			p += 2;
		}
		else if (*p == '%' && !starts_with_two_hex_digits(p + 1))
			appendStringInfoString(out, "%25");
		else if (*p == '\\' && is_special)
			appendStringInfoChar(out, '/');
		else
			append_encoded(out, *p, encoded);
	}
}

/* Is the URL's port left out, or the same as the default? */
static bool
has_default_port(const UriUriA *url, const char *default_port)
{
	size_t digits = url->portText.afterLast - url->portText.first;

	if (digits == 0)
		return true;
	return digits == strlen(default_port) &&
		   memcmp(url->portText.first, default_port, digits) == 0;
}

/* Writes a resolved URL.  If it is special, it loses a default port and gains a path. */
static bool
write_url(char *out, UriUriA url, const char *default_port)
{
	UriPathSegmentA root = {.text = {out, out}};

	if (default_port && has_default_port(&url, default_port))
		url.portText.first = NULL;
	if (default_port && url.pathHead == NULL)
		url.pathHead = &root;
	return uriToStringA(out, &url, URL_BUFFER_BYTES, NULL) == URI_SUCCESS;
}

/* Resolves a parsed reference into "url", and normalizes its case.  False if that fails. */
static bool
resolve_parsed(UriUriA *url, const UriUriA *base, const UriUriA *reference, bool is_special)
{
	UriResolutionOptions options = URI_RESOLVE_STRICTLY;
	unsigned int normalized_parts = URI_NORMALIZE_SCHEME;

	if (is_special)
	{
		options = URI_RESOLVE_IDENTICAL_SCHEME_COMPAT;
		normalized_parts |= URI_NORMALIZE_HOST;
	}
	if (uriAddBaseUriExA(url, reference, base, options) != URI_SUCCESS)
		return false;
	return uriNormalizeSyntaxExA(url, normalized_parts) == URI_SUCCESS;
}

/*
 * Resolves a reference that has no fragment, into a buffer of URL_BUFFER_BYTES.  Returns false if
 * that fails.  No error may be raised in here, since uriparser's memory is not palloc'd.
 */
static bool
resolve_resource(char *out, const char *base_text, const char *text, const char *default_port)
{
	UriUriA base = {0};
	UriUriA reference = {0};
	UriUriA url = {0};
	bool resolved = false;

	if (uriParseSingleUriA(&base, base_text, NULL) == URI_SUCCESS &&
		uriParseSingleUriA(&reference, text, NULL) == URI_SUCCESS)
	{
		bool is_relative_path = reference.scheme.first == NULL && *text != '\0';
		bool base_has_directories = base.hostText.first != NULL || base.absolutePath;

		if (!is_relative_path || base_has_directories)
			resolved = resolve_parsed(&url, &base, &reference, default_port != NULL);
	}
	if (resolved)
		resolved = write_url(out, url, default_port);

	uriFreeUriMembersA(&url);
	uriFreeUriMembersA(&reference);
	uriFreeUriMembersA(&base);
	return resolved;
}

/* A copy without the blanks around it, and without any tab or line break. */
static char *
strip_blanks(const char *text)
{
	char *copy = palloc0(strlen(text) + 1);
	char *out = copy;

	for (; *text; text++)
	{
		bool is_leading_blank = out == copy && (unsigned char) *text <= ' ';

		if (!is_leading_blank && !strchr("\t\n\r", *text))
			*out++ = *text;
	}
	while (out > copy && (unsigned char) out[-1] <= ' ')
		*--out = '\0';
	return copy;
}

/*
 * The normal form of a reference, without an empty fragment.  Returns NULL if it is malformed,
 * or is relative to a base that has no directories, such as a URN.
 */
char *
url_resolve(const char *base, const char *reference)
{
	const char *text = strip_blanks(reference);
	const char *default_port = special_port(has_scheme(text) ? text : base);
	const char *fragment = text + strcspn(text, "#");
	char resource[URL_BUFFER_BYTES];
	StringInfoData out;
	char *url;

	initStringInfo(&out);
	append_resource(&out, text, default_port != NULL);
	if (strlen(base) + out.len > MAX_URL_BYTES)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("schema has a URL of more than %d bytes with its base",
							   MAX_URL_BYTES)));
	if (!resolve_resource(resource, base, out.data, default_port))
		return NULL;

	/* uriparser never sees the fragment, since Flow allows anchors such as C##USER. */
	resetStringInfo(&out);
	appendStringInfoString(&out, resource);
	if (strcmp(fragment, "#") == 0)
		fragment = "";
	for (const char *p = fragment; *p != '\0'; p++)
	{
		/* With the two zeros that follow, this is how span_string() spells \u0000. */
		if (strncmp(p, "%00", 3) == 0)
			appendStringInfoString(&out, "%EF%BF%BD00");
		else
			append_encoded(&out, *p, "\"<>`");
	}
	url = pstrdup(out.data);
	pfree(out.data);
	return url;
}

char *
url_without_fragment(const char *url)
{
	return pnstrdup(url, strcspn(url, "#"));
}

/* What follows the "#", with its percent-encoding undone.  Empty if there is no fragment. */
char *
url_decoded_fragment(const char *url)
{
	const char *hash = strchr(url, '#');
	char *fragment = pstrdup(hash ? hash + 1 : "");

	uriUnescapeInPlaceA(fragment);
	return fragment;
}
