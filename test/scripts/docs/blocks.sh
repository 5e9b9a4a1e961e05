# shellcheck shell=bash
# Reading the manual's examples.

# sql_blocks PAGE [WITH [WITHOUT]]: prints the page's sql blocks that match the first pattern and
# not the second. Other lines come out empty, so that psql's line numbers are the page's.
sql_blocks() {
	local line block='' inside=false
	while IFS= read -r line; do
		if ! $inside; then
			[[ ! $line =~ ^\ *\`{3}sql\ *$ ]] || inside=true
			echo
		elif [[ ! $line =~ ^\ *\`{3} ]]; then
			block+=$line$'\n'
		else
			[[ $block =~ ${2:-.} && ! $block =~ ${3:-^$} ]] || block=${block//[!$'\n']/}
			printf '%s\n' "$block"
			block='' inside=false
		fi
	done <"$1"
}
