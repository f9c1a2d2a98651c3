# What the user docs of the last release show, and nothing else.
# A function has its parameters in order, and one that ends in = is passed by name. A class has its attributes.
# Where the docs show only a name, it has no list.
modules:
  cooker:
    AxisCost:
    Bundle: [close]
    BundleError:
    Change:
    Cliff: [stage, kind, value, vgprs, lds, permutations, combinations]
    Config: [manifests, out, cache, cache_limit, shared_cache, shared_cache_read_only, include_dirs, include_aliases,
      defines, compiler, options, pack, compression, used, budget, limits, warnings_as_errors, timeout, jobs, cluster]
    Constant: [name, id, type, value]
    Cooker: [cook, cook_source, close]
    CookerError:
    CookResult: [ok, permutations, compiled, optimized, written, removed, incomplete, out_of_date, diagnostics, bundles,
      inputs]
    Diagnostic: [severity, file, line, message, conditions, source_line, merged]
    ExportOptions: [language, shader_model, set_offset, constants, keep_flip]
    Footprint:
    Gpu: [measure, machine_code, close]
    GpuCost: [vgprs, sgprs, waves, spills, scratch, lds, code_size, instructions, wave_size, merged, statistics, error]
    Header: [entry_point, vulkan, requires, descriptors, descriptor_counts, slot_masks, push_constants,
      specialization_constants, inputs, outputs, builtin_inputs, builtin_outputs, workgroup_size, patch_control_points,
      input_primitive, wave_size, output_vertices, stream_output, shader_record, payload_size, attribute_size,
      callable_data_size, y_flipped, shared_memory]
    Library: [close]
    Measure:
    NotFoundError:
    Options: [vulkan, optimize, debug_info, strip, layout, packing, invert_y, dynamic_uniform_buffers, shifts, remap]
    Permutation: [defines, stages, stage, constants, pipeline]
    Pipeline: [layout, set_digests, push_range, root_parameters, groups, requires]
    PluginError:
    ProjectError:
    Shader: [permutation, permutations, describe, nearest]
    SourceResult: [ok, diagnostics, bundle, shader, compiled, optimized, inputs]
    Stage: [spirv, header, module, size, disassemble]
    WatchEvent: [event, result, port, shader, defines, kind, message]
    axis_costs: [shader, gpu]
    c_array: [bundle, name]
    cache_stats: [config]
    cook: [config, dry_run=, progress=]
    depfile: [config, result, targets, links]
    diff: [old, new, gpu]
    diff_code: [old, new]
    export: [shaders, folder, options, warn=]
    find_bundles: [path]
    footprint: [shader, permutations]
    gpu_cliffs: [shader, gpu]
    host_header: [shaders]
    import_project: [importer, path, folder, arguments=]
    init_project: [folder]
    list_plugins: []
    load_config: [path]
    measure: [spirv]
    preprocess: [config, shader, choices, stage]
    prune_cache: [config, limit]
    report: [shaders, old=, gpu=]
    runtime_folder: []
    verify: [bundle]
    watch: [config, poll=, listen=, record=, progress=]
  cooker.sdk: {Compiler, Importer, Exporter, Remapper: [slot], Slot: [set, binding],
    Unit, Compiled, Include, Preprocessed, CompilerSettings, Facts, MemberFacts, GLOBALS, COUNTER_SUFFIX,
    ImportedProject, ImportedShader, ImporterArguments, read_text, read_yaml, spelt_on_disk, library_entry_points,
    check_define, can_compile_with, why_not_compile_with, MAX_PERMUTATIONS,
    StageToExport, ExportOptions, Translation, Binding, Descriptor, Member, SpecializationConstant,
    ShaderFault, Note, Diagnostic, ProjectError, PluginError, suggest, shown, LogFormat, refuse_arguments,
    load_library, in_vulkan_sdk, in_package, ALL_STAGES, CLASSIC_STAGES, RAY_TRACING_STAGES}
  cooker.sdk.glslang: {compile_unit, preprocess, version}
  cooker.sdk.hlsl: {preprocess, Outline, SignatureElement, without_annotations, without_attributes}
  cooker.sdk.spirv: {Module, Code, run_passes}
  cooker_glslang: {Glslang}
commands:
  init: []
  cook: [-c, -o, --cache, -j, -I, -D, --json, --compiler, --keep-going, --dry-run, --explain, --timings, --msvc, --used,
    --narrow, --cluster, --depfile, --stamp]
  watch: [-c, --json, --poll, --listen, --record, --keep-going]
  inspect: [-p, --stage, --resource, --one, --disassemble, --costs, --all, --json, --gpu, --machine-code]
  diff: [-p, --disassemble, --fail-on, --json, --gpu]
  report: [-o, --gpu]
  extract: [-p, --stage, -o]
  preprocess: [-c, -p, --stage, -o]
  verify: []
  codegen: [-o, --prefix]
  embed: [-o]
  export: [-o, --to, --shader-model, --set-offset, --constant, --keep-flip]
  import: [-o, -D]
  cache: []
  plugins: []
  runtime: []
