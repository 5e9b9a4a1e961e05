# However its command ends, a throwaway cluster leaves no process and no file behind.

source test/tools/assert.sh

# ending WHAT STATUS COMMAND: the command finds the cluster script in $PPID.
ending() {
	local note=$CLUSTER_DIR/note status=0 postmaster directory
	test/tools/cluster bash -c "echo \$(head -n 1 \$PGDATA/postmaster.pid) \$CLUSTER_DIR >$note; $3" ||
		status=$?
	read -r postmaster directory <"$note"
	assert_equal "$1 gives its status" "$2" "$status"
	assert_fails "$1 removes the files" 'No such file' env LC_ALL=C ls "$directory"
	for _ in {1..50}; do
		[[ -e /proc/$postmaster/cwd ]] || break
		sleep 0.1
	done
	assert_fails "$1 ends the server" '' test -e "/proc/$postmaster/cwd"
}

ending 'success' 0 'true'
ending 'failure' 3 'exit 3'
ending 'Ctrl-C' 130 "kill -INT \$PPID; exec sleep 600"
ending 'SIGTERM' 143 "kill -TERM \$PPID; exec sleep 600"
