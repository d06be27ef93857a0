project('warpwatch', 'c', version: '1.1.0', meson_version: '>=0.61',
        default_options: ['c_std=c17', 'warning_level=2', 'buildtype=debugoptimized', 'libdir=lib'])

cc = meson.get_compiler('c')
fs = import('fs')

# CI adds -Dwerror=true. A user's newer compiler may warn of more, and should still build.
add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments(
    '-Wconversion', '-Wformat=2', '-Wmissing-prototypes', '-Wshadow', '-Wstrict-prototypes', '-Wundef', '-Wvla',
    '-Wwrite-strings', '-Wno-format-nonliteral', '-Wno-missing-field-initializers'),
  language: 'c')

libraries = [
  dependency('gio-2.0', version: '>=2.72', include_type: 'system'),
  dependency('jansson', version: '>=2.13', include_type: 'system'),
  cc.find_library('m'),
  cc.find_library('dl', required: false),
]
lua = dependency('lua5.4', 'lua-5.4', 'lua54', 'lua', version: ['>=5.4', '<5.5'], include_type: 'system')
crypto = dependency('libcrypto', include_type: 'system')
curses = dependency('ncursesw', include_type: 'system')

# dependency('cuda') knows neither conda's layout nor an rpath, so the libraries are found under a root.
cuda_roots = [get_option('toolkit')]
if get_option('python')
  python = import('python').find_installation(pure: false)
  cuda_roots = run_command(python, '-c', 'import nvidia.cu13; print(*nvidia.cu13.__path__, sep="\\n")',
                           check: true).stdout().strip().split('\n')
elif cuda_roots[0] == ''
  nvcc = find_program('nvcc', required: false)
  cuda_roots = (nvcc.found() ? [fs.parent(fs.parent(nvcc.full_path()))] : []) + ['/usr/local/cuda', '/opt/cuda', '/usr']
endif
# NVIDIA's Python packages have no links without a version.
cuda_suffix = get_option('python') ? '.so.13' : '.so'
cuda_includedir = ''
cuda_libdir = ''
cpu = host_machine.cpu_family()
foreach root : get_option('cuda').disabled() ? [] : cuda_roots
  foreach place : [root, root / 'targets' / cpu + '-linux', root / 'targets/sbsa-linux']
    foreach lib : ['lib64', 'lib', 'lib' / cpu + '-linux-gnu']
      if cuda_libdir == '' and fs.exists(place / 'include/nvrtc.h') and fs.exists(place / lib / 'libnvrtc' + cuda_suffix)
        if cc.compiles('#include <cuda.h>\n_Static_assert(CUDA_VERSION >= 12010, "");', args: '-I' + place / 'include',
                       name: 'CUDA 12.1 or later in ' + place)
          cuda_includedir = place / 'include'
          cuda_libdir = place / lib
        endif
      endif
    endforeach
  endforeach
endforeach
have_cuda = get_option('cuda').require(cuda_libdir != '', error_message: 'no CUDA 12.1 or later; set -Dtoolkit').allowed()

# A Python package is built against a toolkit that is gone by the time it runs. Its launcher finds the real one.
cuda_rpath = get_option('python') ? '' : cuda_libdir
cuda_arguments = cuda_includedir == '/usr/include' ? [] : ['-isystem', cuda_includedir]
have_cupti = have_cuda and fs.exists(cuda_includedir / 'cupti.h')
extras = fs.parent(cuda_includedir) / 'extras/CUPTI'
if have_cuda and not have_cupti and fs.exists(extras / 'include/cupti.h')
  have_cupti = true
  cuda_arguments += ['-isystem', extras / 'include']
  cuda_rpath += ':' + extras / 'lib64'
endif

# The programs find their libraries and the course by relative paths, so the tree may stand anywhere.
install_root = get_option('python') ? python.get_install_dir() / 'warpwatch' : ''
bin_dir = install_root / get_option('bindir')
library_dir = install_root / get_option('libdir') / 'warpwatch'
data_dir = install_root / get_option('datadir') / 'warpwatch'
config = configuration_data()
config.set_quoted('WW_VERSION', meson.project_version())
config.set_quoted('WW_CUDA_LIBDIR', cuda_libdir)
config.set_quoted('WW_SOURCE_DIR', meson.project_source_root())
config.set_quoted('WW_DATA_FROM_BIN', '..' / get_option('datadir') / 'warpwatch')
config.set_quoted('WW_LIBRARIES_FROM_BIN', '..' / get_option('libdir') / 'warpwatch')
config.set10('WW_HAVE_CUPTI', have_cupti)
configure_file(output: 'config.h', configuration: config)

includes = include_directories('.', 'runtime', 'tui')
if have_cuda
  cuda = declare_dependency(
    compile_args: cuda_arguments,
    link_args: ['-L' + cuda_libdir, '-l:libcudart' + cuda_suffix, '-l:libnvrtc' + cuda_suffix])
endif
subdir('runtime')
subdir('tui')

warpwatch = executable('warpwatch', 'tui/main.c', dependencies: front, install: true, install_dir: bin_dir)
programs = [warpwatch]
if have_cuda
  subdir('runtime/preload')
  # NVRTC loads its builtins by name. The loader looks for those in an RPATH of ours, but not in a RUNPATH.
  programs += executable('warpwatch-worker', worker_sources, link_args: '-Wl,--disable-new-dtags', dependencies: [core, cuda],
                         build_rpath: cuda_rpath, install_rpath: cuda_rpath, install: true, install_dir: bin_dir)
endif

install_subdir('experiments', install_dir: data_dir)
install_data('docs/warpwatch.d.lua', 'docs/example.ipynb', install_dir: data_dir)
if get_option('python')
  subdir('python')
else
  install_data('docs/completion.bash', rename: 'warpwatch',
               install_dir: get_option('datadir') / 'bash-completion/completions')
  install_man('docs/warpwatch.1')
endif

vterm = dependency('vterm', required: get_option('tests'), include_type: 'system')
if vterm.found()
  subdir('tests')
endif

summary({'CUDA': have_cuda ? cuda_libdir : 'none: recordings and --via only', 'CUPTI': have_cupti, 'Tests': vterm.found()},
        bool_yn: true)
