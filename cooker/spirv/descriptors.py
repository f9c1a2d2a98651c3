"""Lays out a module's resources, and describes them for the header."""

from msgspec.structs import replace

from cooker.base.notes import Note, ShaderFault
from cooker.layout.claims import Place
from cooker.layout.like_dxc import unsure_counters
from cooker.layout.places import assign_places
from cooker.layout.scheme import Scheme
from cooker.model.facts import Facts
from cooker.model.header import Descriptor, Member, PushConstants
from cooker.model.options import Options
from cooker.model.remap import Remapper
from cooker.spirv import blocks, capabilities, images
from cooker.spirv.accesses import Accesses, retype
from cooker.spirv.coherence import make_coherent_across_barriers
from cooker.spirv.enums import Decoration, StorageClass
from cooker.spirv.interlock import order_by_rasterizer
from cooker.spirv.module import Module
from cooker.spirv.packing import REGISTER, BadPackoffset, Field, Rules, differences, pack, round_up, rules_for
from cooker.spirv.resources import Resource, element_type, find_resources, image_of, is_writable, kind_of
from cooker.spirv.root_constants import merge_blocks
from cooker.spirv.types import number, without_arrays

_WITH_MEMBERS = ("cbuffer", "tbuffer", "structured_buffer", "storage_block")


class ResourceLayout:
    """Lays out the resources of one stage. Its constructor edits the module, and leaves the results in attributes."""

    def __init__(
        self,
        module: Module,
        accesses: Accesses,
        stage: str,
        facts: Facts,
        options: Options,
        remapper: Remapper,
        scheme: Scheme,
    ) -> None:
        self._module, self._accesses, self._facts, self._options = module, accesses, facts, options
        self._writer = blocks.LayoutWriter(module)
        self.notes: list[Note] = []

        resources = find_resources(module, facts)
        self._places = places = assign_places(resources, stage, facts, options, remapper, scheme)
        if (options.layout, options.auto_bindings) == ("per_space", "dxc"):
            for name in unsure_counters(facts.resources, {each.counter_of for each in resources if each.counter_of}):
                message = f"DXC may give the counter of '{name}' another binding: fix it with vk::counter_binding"
                self.notes.append(Note("warning", message, subject=name))
        self._declared = {each.name: each.facts for each in resources} | facts.resources
        pushed = [each for each in resources if not places[each.name].slot]
        bound = [each for each in resources if places[each.name].slot]
        if facts.from_source:
            make_coherent_across_barriers(module, bound, accesses)
            images.set_storage_formats(module, bound, accesses)
            order_by_rasterizer(module, stage, facts, bound, accesses)
        capabilities.declare_array_indexing(module, bound, accesses)
        capabilities.declare_small_buffers(module)
        descriptors = sorted(
            (self._bind(each, places[each.name]) for each in bound), key=lambda each: (each.set, each.binding)
        )
        samplers = {each.sampler for each in descriptors}
        self.descriptors = tuple(each for each in descriptors if each.name not in samplers)
        push = self._push_root_constants if options.layout == "root_signature" else self._push
        self.push_constants = push(pushed) if pushed else None
        self.shader_record = self._record()

    def _bind(self, resource: Resource, place: Place) -> Descriptor:
        module, variable, slot = self._module, resource.variables[0], place.slot
        assert slot
        for alias in resource.variables:
            module.decorated(alias).update({Decoration.DescriptorSet: [slot.set], Decoration.Binding: [slot.binding]})
            if len(resource.variables) > 1 and resource.facts.kind == "byte_address_buffer":
                module.decorated(alias)[Decoration.Aliased] = []
            if resource.facts.coherent:
                module.decorated(alias)[Decoration.Coherent] = []
        type = "combined_image_sampler" if place.partner else resource.descriptor_type
        is_dynamic = self._options.dynamic_uniform_buffers if place.is_dynamic is None else place.is_dynamic
        descriptor = Descriptor(
            name=resource.name,
            set=slot.set,
            binding=slot.binding,
            count=resource.count,
            descriptor_type="uniform_buffer_dynamic" if is_dynamic and type == "uniform_buffer" else type,
            register=str(place.register) if place.register and not resource.counter_of else resource.register,
            space=resource.facts.space,
            kind=kind_of(module, resource),
            writable=is_writable(module, variable, resource.descriptor_type),
            counter_of=resource.counter_of,
            immutable=place.immutable,
            pinned=place.pinned and resource.count != 1,
        )
        if place.partner and resource.descriptor_type != "sampler":
            sampler = self._declared[place.partner]
            register, compares = sampler.register and str(sampler.register), sampler.kind == "comparison_sampler"
            descriptor = replace(
                descriptor,
                sampler=place.partner,
                sampler_register=register,
                sampler_space=sampler.space,
                compares=compares,
            )
        if image := image_of(module, variable):
            component = number(module, image.sampled_type)
            return replace(
                descriptor,
                arrayed=bool(image.arrayed),
                multisampled=bool(image.multisampled),
                sampled_type=component.base if component else None,
                format=None
                if resource.descriptor_type in ("sampled_image", "combined_image_sampler")
                else images.vk_format(image.format),
                input_attachment_index=module.decoration(variable, Decoration.InputAttachmentIndex),
            )
        if descriptor.kind not in _WITH_MEMBERS:
            return descriptor
        block, paths = self._pack(resource), self._paths(variable)
        if descriptor.kind != "structured_buffer":
            size = block.size if descriptor.kind == "storage_block" else round_up(block.size, REGISTER)
            return replace(descriptor, size=size, members=blocks.describe_members(block, paths))
        array = block.members[0]
        assert array.element
        inside = [path[2:] for path in paths if len(path) > 1]
        members = blocks.describe_members(array.element, inside) or (blocks.describe_member(array.element, inside),)
        return replace(descriptor, stride=array.stride, struct=array.element.struct, members=members)

    def _push(self, pushed: list[Resource]) -> PushConstants:
        resource, variable = pushed[0], pushed[0].variables[0]
        if len(pushed) > 1:
            names = f"'{resource.name}' and '{pushed[1].name}'"
            message = f"a stage can have only one block of push constants, but this one has {names}"
            raise ShaderFault(message, subject=pushed[1].name)
        if resource.count != 1:
            raise ShaderFault(f"the push constants '{resource.name}' cannot be an array", subject=resource.name)
        block = self._pack(resource, StorageClass.PushConstant)
        capabilities.declare_small_push_constants(self._module)
        for kind in (Decoration.DescriptorSet, Decoration.Binding):
            self._module.decorated(variable).pop(kind, None)
        members = blocks.describe_members(block, self._paths(variable))
        return PushConstants(name=resource.name, size=round_up(block.size, 4), members=members)

    def _push_root_constants(self, pushed: list[Resource]) -> PushConstants:
        blocks_at, members = {}, list[Member]()
        pushed = sorted(pushed, key=lambda each: self._room(each).start)
        for resource in pushed:
            room, block = self._room(resource), self._push([resource])
            if past := next(
                (each for each in block.members if each.used and each.offset + each.size > len(room)), None
            ):
                message = f"'{past.name}' lies past the {len(room) // 4} root constants that '{resource.name}' gets"
                raise ShaderFault(message, subject=f"{resource.name}.{past.name}")
            inside = (each for each in block.members if each.offset + each.size <= len(room))
            members += (replace(each, offset=room.start + each.offset) for each in inside)
            blocks_at[resource.variables[0]] = room
        merge_blocks(self._module, blocks_at)
        name = "+".join(each.name for each in pushed)
        return PushConstants(
            name=name, size=round_up(max(m.offset + m.size for m in members), 4), members=tuple(members)
        )

    def _room(self, resource: Resource) -> range:
        return self._places[resource.name].root_constants or range(0)

    def _record(self) -> PushConstants | None:
        """Lays out the shader record, if there is one. As in DXC, it is packed like a structured buffer's element."""
        module, facts = self._module, self._facts
        for variable in module.variables(StorageClass.ShaderRecordBufferKHR):
            old = module.pointee(variable)
            name = module.name(variable) or module.name(old)
            declared = facts.resources.get(name)
            block = blocks.read_field(module, old, declared.contents if declared else None)
            if declared:
                block = self._repack(name, block, in_registers=False)
                retype(module, variable, self._accesses[variable], self._writer.write(old, block))
            members = blocks.describe_members(block, self._paths(variable))
            return PushConstants(name=name, size=round_up(block.size, 4), members=members)
        return None

    def _pack(self, resource: Resource, storage: StorageClass | None = None) -> Field:
        module, variable = self._module, resource.variables[0]
        old = new = element_type(module, variable)
        contents = resource.facts.contents if self._facts.from_source else None
        structured = resource.facts.kind == "structured_buffer"
        if structured:
            block = Field(members=(blocks.read_field(module, module[old].operands[1], contents, (old, 0)),))
        else:
            block = blocks.read_field(module, old, contents)
        if contents:
            # With `packing: dxc`, push constants are packed as tightly as DXC packs them.
            is_tight = structured or (self._options.packing == "dxc" and resource.facts.push_constant)
            block = self._repack(resource.name, block, in_registers=not is_tight)
            new = self._writer.write(old, block)
        if new != old or storage:
            retype(module, variable, self._accesses[variable], new, storage)
        return block

    def _repack(self, name: str, block: Field, in_registers: bool) -> Field:
        try:
            d3d = pack(block, Rules(in_registers))
        except BadPackoffset as fault:
            raise ShaderFault(str(fault), subject=f"{name}.{fault.member}") from None
        ours = pack(block, rules_for(self._options.packing, self._options.vulkan_minor, in_registers))
        if self._options.packing == "vulkan":
            for path, how in differences(ours, d3d, name):
                self.notes.append(Note("warning", f"with 'packing: vulkan', '{path}' {how}", subject=path))
        return ours

    def _paths(self, variable: int) -> list[blocks.Path]:
        skipped = len(without_arrays(self._module, self._module.pointee(variable))[1])
        uses = (use for use in self._accesses[variable] if not use.makes_pointer)
        return [tuple(map(self._module.integer, use.indices[skipped:])) for use in uses]
