# Left to itself GLib would drop them at exit, before the stand-in has written its last report.
assets = import('gnome').compile_resources('assets', 'assets.xml', c_name: 'assets', extra_args: '--manual-register')
assets_library = static_library('assets', assets, dependencies: libraries, c_args: '-w', pic: true,
                                gnu_symbol_visibility: 'hidden', override_options: 'b_sanitize=none')

foreach folder : ['base', 'ptx', 'sim', 'estimate', 'model', 'survey', 'source', 'script', 'explain', 'client', 'course', 'output',
                  'worker']
  subdir(folder)
endforeach

# The stand-in runtime holds these folders too, so they are position-independent and export nothing.
lower_sources = [base_sources, estimate_sources, model_sources, survey_sources, source_sources, assets[1]]
lower = declare_dependency(
  dependencies: [libraries, sim],
  link_with: static_library('lower', lower_sources, dependencies: [libraries, sim], link_with: assets_library, pic: true,
                            gnu_symbol_visibility: 'hidden'))

core = declare_dependency(
  dependencies: lower,
  link_with: static_library('core', script_sources, explain_sources, client_sources, course_sources, output_sources,
                            dependencies: [lower, lua, crypto]))
