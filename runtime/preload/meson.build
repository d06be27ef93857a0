subdir('standin')
subdir('shim')
