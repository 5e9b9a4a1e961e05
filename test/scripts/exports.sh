# The library exports the entry points that the extension's functions name, what the server needs
# to load them, and nothing else. Each entry point's symbol ends in the release.

source test/tools/assert.sh
export LC_ALL=C

sql 'CREATE EXTENSION flowrules' 2>/dev/null
release=$(sql "SELECT replace(substring(extversion FROM '^\d+\.\d+'), '.', '_')
               FROM pg_extension WHERE extname = 'flowrules'")
entry_points=$(sql "SELECT DISTINCT prosrc FROM pg_proc WHERE probin = '\$libdir/flowrules'")

assert_equal "every entry point ends in $release" "$entry_points" \
	"$(grep "^flowrules_.*_$release$" <<<"$entry_points")"
assert_equal 'the library exports nothing else' \
	"$({ sed 'p; s/^/pg_finfo_/' <<<"$entry_points" && printf '%s\n' Pg_magic_func _PG_init; } | sort)" \
	"$(nm --dynamic --defined-only --just-symbols "$(pg_config --pkglibdir)/flowrules.so" | sort)"
