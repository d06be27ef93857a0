#!/usr/bin/env bash
# What is committed installs with no root, from a tarball and from a clone, and works once moved and its source gone.
# shellcheck source=tests/system/common.sh
. "$(dirname "$0")/common.sh"
need git meson xz
[ -e "$source_dir/.git" ] || skip "a git checkout"
unset LD_LIBRARY_PATH
# The same options as the build under test, so that ccache has the objects already.
mapfile -t same < <(sed -nE 's/^(toolkit|c_link_args|werror) = /-D\1=/p' "$WARPWATCH_TEST_BUILD/meson-private/cmd_line.txt")

# install_from SOURCE DESTINATION OPTION...
install_from() {
    expect 0 '' meson setup "$1/build" "$1" --prefix "$work/home/.local" -Dtests=disabled "${same[@]}" "${@:3}"
    expect 0 '' meson install -C "$1/build"
    mv home/.local "$2"
    rm -rf "$1"
    expect 0 '^copy in +█' "$2/bin/warpwatch" run vector-add
    expect 0 "lessons +$work/$2/share" "$2/bin/warpwatch" doctor
    # With no worker, the goals that need an edit are skipped.
    expect 0 '^[0-9]{3} passed, 0 failed' "$2/bin/warpwatch" check --source recording
    expect 0 '^\.TH WARPWATCH' cat "$2/share/man/man1/warpwatch.1"
    expect 0 '@meta' cat "$2/share/warpwatch/warpwatch.d.lua"
}

expect 0 '' git clone -q "file://$source_dir" clone
expect 0 '' meson setup clone/dist clone -Dtests=disabled "${same[@]}"
expect 0 '' meson dist -C clone/dist --no-tests
tar xf clone/dist/meson-dist/warpwatch-*.tar.xz
install_from warpwatch-[0-9]* "from tarball"
install_from clone without-cuda -Dcuda=disabled

[ ! -e without-cuda/bin/warpwatch-worker ] || fail "a build with no CUDA has a worker"
completions() {
    # shellcheck source=docs/completion.bash
    . without-cuda/share/bash-completion/completions/warpwatch
    COMP_WORDS=("$work/without-cuda/bin/warpwatch" "$@") COMP_CWORD=$#
    _warpwatch
    echo "${COMPREPLY[*]}"
}
expect 0 '^vector-add$' completions run vec
expect 0 '^--source$' completions check --sou
expect 0 '^recording$' completions run --source r

[ -x "$worker" ] || exit 0
expect 0 'Wrote' "from tarball/bin/warpwatch" new mine.lua
expect 0 'results match' "from tarball/bin/warpwatch" run mine.lua
expect 0 'results match' without-cuda/bin/warpwatch run mine.lua --via env --worker "$work/from tarball/bin/warpwatch-worker"
