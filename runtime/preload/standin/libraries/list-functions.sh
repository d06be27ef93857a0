#!/bin/sh
# Prints a MISSING(name, status) for each function of the toolkit's libraries in the folder $1.
set -eu
folder=$1

# Those that only give a name or a version need no GPU, and are left to the real library. So are
# the two by which a real runtime would take the stand-in for a driver.
harmless='GetError(Name|String)|GetStatus(Name|String)|GetProperty|GetVersion$|CreateChannelDesc|GetProcAddress|GetExportTable'

list() {
    pattern=$2 status=$3
    # The name may have a version after it.
    set -- "$folder/$1"*
    library=$1
    [ -e "$library" ] || return 0
    nm -D --defined-only "$library" | sed -n 's/^[0-9a-f]* T \([A-Za-z0-9_]*\).*/\1/p' |
        grep -E "$pattern" | grep -vE "$harmless" | sort -u | sed "s/.*/MISSING(&, $status)/"
}

# The status is each library's own for "not supported".
list libcudart.so '^cuda' 801
list stubs/libcuda.so '^cu[A-Z]' 801
list libcublas.so '^cublas' 15
list libcufft.so '^cufft' 16
# Nothing in these larger ones can be used without a handle.
list libcublasLt.so '^cublasLtCreate$' 15
list libcusparse.so '^cusparseCreate$' 10
list libcusolver.so '^cusolver..Create$' 9
list libcudnn.so '^cudnnCreate$' 3000
list libnccl.so '^ncclCommInit' 5
