#!/usr/bin/env bash
# The wheel, and an install from a git URL, each work in a clean environment that has no CUDA toolkit of its own.
# It downloads about 1 GB, so it runs only when WARPWATCH_TEST_WHEEL names a wheel from `./bootstrap wheel`.
if [ -n "${WARPWATCH_TEST_WHEEL:-}" ] && [ -z "${toolkit_is_hidden:-}" ] && unshare --mount true 2>/dev/null; then
    # The libraries that it was built from are hidden too, with the data files that they would otherwise find there.
    # shellcheck disable=SC2016 # The inner shell expands these.
    toolkit_is_hidden=1 exec unshare --mount sh -c \
        'for folder in /usr/local/cuda*/ /opt/cuda/ "$WARPWATCH_TEST_SOURCE/.deps/wheel/"; do
            [ ! -d "$folder" ] || mount -t tmpfs none "$folder"
        done; exec "$0"' "$0"
fi
# shellcheck source=tests/system/common.sh
. "$(dirname "$0")/common.sh"
[ -n "${WARPWATCH_TEST_WHEEL:-}" ] || skip "WARPWATCH_TEST_WHEEL"
[ -n "${toolkit_is_hidden:-}" ] || skip "a mount namespace, to hide the system's toolkit"
need python3 git g++ tmux
unset LD_LIBRARY_PATH LIBRARY_PATH CUDA_HOME
! nvcc --version >/dev/null 2>&1 || fail "the system's nvcc is still in sight"

screen_has() { tmux -S screen.socket capture-pane -p | grep -q "$1"; }

check_installed() {
    local installed="$work/a venv/bin/warpwatch"
    expect 0 '✓ programs' "$installed" doctor
    local start=$SECONDS
    tmux -S screen.socket new-session -d -x 80 -y 24 "'$installed'"
    eventually screen_has 'Where does the time go'
    eventually screen_has 'results match'
    tmux -S screen.socket kill-server
    expect 0 'Wrote' "$installed" new "$1.lua"
    expect 0 'sectors' "$installed" inspect "$1.lua"
    expect 0 'and gave 1\.5' "$installed" run "$source_dir/experiments/programs/smooth.cu"
    echo "ok: the course, an inspection and a program took $((SECONDS - start)) s"
    expect 0 'The dot product is 32' "$installed" run "$source_dir/tests/python/dot.cu"
    expect 0 'results match' "$installed" run "$1.lua" --via env --worker "$installed-worker"
}

expect 0 'py3-none-manylinux' basename "$WARPWATCH_TEST_WHEEL"
python3 -m venv "a venv"
expect 0 '' "a venv/bin/python" -m pip install --quiet "$WARPWATCH_TEST_WHEEL"
check_installed wheel

# Neighbours that come second: one on CUDA 12, as CuPy is on Colab, and one that pins another CUDA 13, as torch does.
expect 0 '' "a venv/bin/python" -m pip install --quiet nvidia-cuda-nvrtc-cu12 cuda-pathfinder
expect 0 'libnvrtc\.so\.12' "a venv/bin/python" -c \
    'from cuda.pathfinder import load_nvidia_dynamic_lib as load; print(load("nvrtc").abs_path)'
expect 0 '' "a venv/bin/python" -m pip install --quiet 'cuda-toolkit[cudart,nvrtc]==13.2.*'
expect 0 'No broken requirements' "a venv/bin/python" -m pip check
expect 0 '✓ programs' "a venv/bin/warpwatch" doctor

expect 0 '' "a venv/bin/python" -m pip install --quiet ipykernel nbclient pytest
expect 0 ' passed' "a venv/bin/python" -m pytest -q -p no:cacheprovider "$source_dir/tests/python"

[ -e "$source_dir/.git" ] || exit 0
expect 0 '' "a venv/bin/python" -m pip uninstall --quiet --yes warpwatch
expect 0 '' "a venv/bin/python" -m pip install --quiet "git+file://$source_dir"
check_installed git
