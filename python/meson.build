# The Python package, which holds the whole installed tree: see `install_root` above.
python.install_sources('warpwatch/__init__.py', 'warpwatch/launcher.py', 'warpwatch/magic.py', 'warpwatch/toolkit.py',
                       subdir: 'warpwatch')
