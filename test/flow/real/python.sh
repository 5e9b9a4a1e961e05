# shellcheck shell=bash
# What "run" and "lint" share: a Python that has their packages, and leaves nothing in the tree.

# shellcheck source=test/tools/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../tools/common.sh"

here=$root/test/flow/real
export PYTHONPATH=$here PYTHONDONTWRITEBYTECODE=1

install_python() {
	local apt_get=(env DEBIAN_FRONTEND=noninteractive apt-get -y -o DPkg::Lock::Timeout=300)
	((EUID == 0)) || apt_get=(sudo -n "${apt_get[@]}")
	echo "Installing python3-venv" >&2
	quietly "${apt_get[@]}" update || true
	quietly "${apt_get[@]}" --no-install-recommends install python3-venv </dev/null ||
		die "install the Debian package python3-venv and try again"
}

# make_venv REQUIREMENTS...: sets $venv to an environment in build/ with those files' packages.
make_venv() {
	local files=("${@/#/$here/}") key
	python3 -c 'import ensurepip' 2>/dev/null || install_python
	key=$({ python3 --version && cat "${files[@]}"; } | cksum)
	venv=$root/build/python-${key%% *}
	mkdir -p "$venv"
	(
		flock 9
		[[ ! -e $venv/complete ]] || exit 0
		echo "Installing the Python packages of $*" >&2
		python3 -m venv "$venv" &&
			quietly "$venv/bin/pip" install "${files[@]/#/--requirement=}" &&
			touch "$venv/complete"
	) 9>"$venv/lock" || die "could not install the Python packages"
}
