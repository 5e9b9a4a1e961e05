# shellcheck shell=bash
# The build refuses a library that is too old, and says which it is and what version it needs.

source test/tools/assert.sh

tree=$CLUSTER_DIR/tree
mkdir "$tree"
cp -R --parents Makefile ./*.control test/test.mk src/sql src/api "$tree"

# make_with LIBRARY VERSION TARGET: runs make where pkg-config finds that version.
make_with() {
	local directory=$CLUSTER_DIR/$1-$2
	mkdir "$directory"
	printf 'Name: %s\nDescription: a stand-in\nVersion: %s\n' "$1" "$2" >"$directory/$1.pc"
	MAKEFLAGS='' PKG_CONFIG_PATH=$directory${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH} \
		make --silent --directory="$tree" "$3"
}

while read -r library too_old oldest; do
	assert_fails "$library $too_old is refused" \
		"flowrules needs $library >= $oldest, and pkg-config finds $too_old." \
		make_with "$library" "$too_old" .configured
	make_with "$library" "$oldest" .configured || fail "not ok: $library $oldest is accepted"
	echo "ok: $library $oldest is accepted"
done <<'END'
json-c 0.12.1 0.13
libpcre2-8 10.32 10.33
liburiparser 0.8.6 0.9.0
END
