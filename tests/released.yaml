# What releases have promised. Add to it, and never remove.
# For a function: its parameters in order. For a class: its fields in order, then its other attributes.
modules:
  cooker:
    AxisCost: [axis, stages, modules, bytes, stored_bytes, effects, idle, isolated]
    Bundle: [close]
    BundleError: []
    Change: [shader, defines, kind, stages, instructions, details]
    Config: [manifests, out, cache, cache_limit, shared_cache, shared_cache_read_only, include_dirs, include_aliases,
      defines, compiler, options, pack, compression, used, budget, limits, warnings_as_errors, timeout, jobs, cluster,
      file, listed_manifests]
    CookResult: [permutations, compiled, optimized, written, removed, diagnostics, project_at_fault, bundles, out_of_date,
      inputs, absent, timings, ok]
    CookerError: []
    Diagnostic: [severity, file, line, message, conditions]
    ExportOptions: [language, shader_model, set_offset, constants, keep_flip, exporter]
    Header: [entry_point, vulkan, requires, descriptors, descriptor_counts, slot_masks, push_constants, specialization_constants,
      inputs, outputs, builtin_inputs, builtin_outputs, workgroup_size, patch_control_points, input_primitive, wave_size,
      y_flipped]
    Library: [close]
    NotFoundError: []
    Options: [vulkan, optimize, debug_info, strip, layout, packing, invert_y, dynamic_uniform_buffers, shifts, remap,
      vulkan_minor]
    Permutation: [defines, stages, stage]
    PluginError: []
    ProjectError: []
    Shader: [permutation, permutations]
    Stage: [spirv, module, size, header, disassemble]
    WatchEvent: [event, result, port, shader, defines, kind, message]
    axis_costs: [shader]
    c_array: [bundle, name]
    cache_stats: [config]
    cook: [config, dry_run, progress]
    depfile: [config, result, targets]
    diff: [old, new]
    export: [shaders, folder, options]
    host_header: [shaders, prefix, warn]
    import_project: [importer, path, folder, defines, overwrite]
    init_project: [folder]
    list_plugins: []
    load_config: [path]
    preprocess: [config, shader, choices, stage]
    prune_cache: [config, limit]
    report: [shaders]
    verify: [bundle]
    watch: [config, poll, listen, record, progress]
    Cliff: [stage, kind, value, vgprs, permutations, combinations, lds]
    Constant: [name, id, type, value]
    Cooker: [cook, cook_source, close]
    Footprint: [modules, bytes, stored_bytes]
    Gpu: [measure, machine_code, close]
    GpuCost: [vgprs, sgprs, waves, spills, scratch, lds, code_size, instructions, wave_size, merged, statistics, error]
    Measure: [instructions, samples]
    Pipeline: [layout, push_range, root_parameters, groups, requires]
    SourceResult: [name, bundle, diagnostics, compiled, optimized, inputs, ok, shader]
    diff_code: [old, new]
    find_bundles: [path]
    footprint: [shader, permutations]
    gpu_cliffs: [shader, gpu]
    measure: [spirv]
    runtime_folder: []
  cooker.compiler:
    Include: []
    Preprocessed: [text, diagnostics, depends_on_stage]
    Unit: [code, stage, entry, feeds_rasterizer, vulkan_minor, packing, lines]
    Compiled: [spirv, notes, facts, places]
    Compiler: [version, preprocess, compile]
  cooker.errors:
    Severity: []
    Diagnostic: [severity, file, line, message, conditions]
    CookerError: []
    ProjectError: []
    BundleError: []
    NotFoundError: []
    PluginError: []
    suggest: [wrong, right]
  cooker.exporter:
    ExportOptions: [language, shader_model, set_offset, constants, keep_flip, exporter]
    Binding: [name, set, binding, kind, slot, count, space, sampler]
    StageToExport: [stage, spirv, header, fed_by]
    Translation: [code, entry_point, bindings]
    Exporter: [translate]
    export: [shaders, folder, options]
  cooker.facts:
    GLOBALS: []
    COUNTER_SUFFIX: []
    Register: [kind, slot]
    MemberFacts: [is_bool, row_major, packoffset, struct, members]
    ResourceFacts: [kind, register_kind, register, space, count, binding, push_constant, image_format, contents]
    Facts: [resources, pinned, patch_control_points, wave_size, from_source]
    varying_subject: [semantic, output, patch]
  cooker.header:
    Member: [name, type, rows, columns, offset, size, used, array, array_stride, row_major, matrix_stride, struct,
      members]
    Descriptor: [name, set, binding, count, descriptor_type, register, space, kind, writable, arrayed, multisampled,
      sampled_type, format, input_attachment_index, counter_of, size, stride, struct, members]
    PushConstants: [name, size, members]
    SpecializationConstant: [name, id, type, size, default]
    Varying: [semantic, location, format, patch, index]
    DescriptorCounts: [images, buffers, texel_buffers]
    SlotMasks: [b, t, s, u]
    Header: [entry_point, vulkan, requires, descriptors, descriptor_counts, slot_masks, push_constants, specialization_constants,
      inputs, outputs, builtin_inputs, builtin_outputs, workgroup_size, patch_control_points, input_primitive, wave_size,
      y_flipped]
  cooker.importer:
    ImportedShader: [name, source, stage, entry, rows, compiler]
    ImportedProject: [manifests, config, warnings]
    Importer: [read]
    import_project: [importer, path, folder, defines, overwrite]
  cooker.libraries:
    load_library: [variable, candidates, remedy]
    in_vulkan_sdk: [patterns]
  cooker.notes:
    Note: [severity, message, token, subject]
    ShaderFault: []
  cooker.options:
    Optimize: []
    Layout: []
    Packing: []
    Compression: []
    VulkanVersion: []
    Slot: [set, binding]
    Shifts: [b, t, s, u, counter]
    Remap: [registers, push_constants, vertex_inputs, plugin]
    Options: [vulkan, optimize, debug_info, strip, layout, packing, invert_y, dynamic_uniform_buffers, shifts, remap,
      vulkan_minor]
  cooker.remap:
    Remapper: [slot, is_push_constant, vertex_location]
    TableRemapper: [slot, is_push_constant, vertex_location]
  cooker.stages:
    GRAPHICS: []
    MESH: []
    RAY_TRACING: []
    CLASSIC: []
    IN_PIPELINE_ORDER: []
    DESCRIPTOR_SET: []
    last_before_rasterizer: [stages]
    share_a_pipeline: [stages]
commands:
  init: []
  cook: [-c, --config, --cache, -I, -D, --compiler, -o, --out, -j, --jobs, --no-cache, --shared-cache, --shared-cache-read-only,
    --warnings-as-errors, --msvc, --json, --used, --cluster, --depfile, --stamp, --dry-run, --explain, --timings,
    -k, --keep-going, --narrow]
  watch: [-c, --config, --cache, -I, -D, --compiler, -o, --out, -j, --jobs, --no-cache, --shared-cache, --shared-cache-read-only,
    --warnings-as-errors, --msvc, --json, --poll, --listen, --record, -k, --keep-going, --narrow]
  inspect: [-p, --stage, --resource, --one, --disassemble, --costs, --all, --json, --gpu, --cache, --no-cache, -j, --jobs,
    --machine-code]
  diff: [-p, --disassemble, --fail-on, --all, --json, --gpu, --cache, --no-cache, -j, --jobs]
  report: [-o, --out, --gpu, --cache, --no-cache, -j, --jobs]
  extract: [-p, --stage, -o, --out]
  preprocess: [-c, --config, --cache, -I, -D, --compiler, -p, --stage, -o, --out, --narrow]
  verify: []
  codegen: [-o, --out, --prefix]
  embed: [-o, --out, --name]
  export: [-o, --out, --to, --shader-model, --set-offset, --constant, --keep-flip, --exporter]
  import: [-o, --out, -D, --force]
  cache: [-c, --config, --cache, --limit, --json]
  plugins: [--json]
