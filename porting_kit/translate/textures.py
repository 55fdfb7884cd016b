"""What the helpers for arrays, textures and surfaces need to know of a program. They begin in data/arrays.h."""

import re

from porting_kit.source import syntax
from porting_kit.source.tokens import Token, arguments
from porting_kit.translate import tables
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

# Each @WORD of the helpers, and the CUDA name whose counterpart it stands for.
_NAMES = {
    "FORMAT": "cudaChannelFormatDesc",
    "KIND": "cudaChannelFormatKind",
    "SIGNED": "cudaChannelFormatKindSigned",
    "UNSIGNED": "cudaChannelFormatKindUnsigned",
    "FLOAT": "cudaChannelFormatKindFloat",
    "LAYERED": "cudaArrayLayered",
    "CUBEMAP": "cudaArrayCubemap",
    "RESOURCE": "cudaResourceType",
    "MIPMAP": "cudaResourceTypeMipmappedArray",
    "LINEAR": "cudaResourceTypeLinear",
    "ROWS": "cudaResourceTypePitch2D",
    "SAMPLER": "cudaTextureDesc",
    "ADDRESSING": "cudaTextureAddressMode",
    "WRAP": "cudaAddressModeWrap",
    "CLAMP": "cudaAddressModeClamp",
    "BORDER": "cudaAddressModeBorder",
    "FILTERING": "cudaTextureFilterMode",
    "POINT": "cudaFilterModePoint",
    "READING": "cudaTextureReadMode",
    "STORED": "cudaReadModeElementType",
    "BOUNDARY": "cudaSurfaceBoundaryMode",
    "NEAREST": "cudaBoundaryModeClamp",
    "TRAP": "cudaBoundaryModeTrap",
    "EXTENT": "cudaExtent",
    "POSITION": "cudaPos",
    "PITCHED": "cudaPitchedPtr",
    "BOX": "cudaMemcpy3DParms",
    "DIRECTION": "cudaMemcpyKind",
    "STATUS": "cudaError_t",
    "SUCCESS": "cudaSuccess",
    "INVALID": "cudaErrorInvalidValue",
}
_READS = re.compile(r"tex(\dD|Cubemap)\w*|surf(\dD|Cubemap)\w*read")
_LEVEL_SETTINGS = frozenset(
    {"maxAnisotropy", "mipmapFilterMode", "mipmapLevelBias", "minMipmapLevelClamp", "maxMipmapLevelClamp"}
)
# Which argument of each is the address of a cudaMemcpy3DParms.
_TAKE_A_COPY = {
    "cudaMemcpy3D": 0,
    "cudaMemcpy3DAsync": 0,
    "cudaGraphAddMemcpyNode": 4,
    "cudaGraphMemcpyNodeSetParams": 1,
    "cudaGraphExecMemcpyNodeSetParams": 2,
}


def rewrite(translation: Translation) -> None:
    """After the tables' rows, whose names it replaces."""
    rows, helpers = tables.rows(translation.dialect), translation.helpers
    helpers.values |= {word: rows[name].name or rows[name].forms[-1] for word, name in _NAMES.items()}
    names = translation.words & tables.topic_entries("textures").keys()
    used = [token for name in names for token in translation.spelled(name) if translation.is_builtin(token)]
    names = {token.text for token in used}
    mipmaps = any("Mipmapped" in name for name in names)
    features = {
        "mipmaps": mipmaps,
        "level-settings": mipmaps or not _LEVEL_SETTINGS.isdisjoint(translation.words),
        "references": "texture" in names,
        "half-texels": any("KindFloat" in name or "Half" in name for name in names),
        "fetches-into": any(_READS.fullmatch(token.text) and _may_take_result(translation, token) for token in used),
        "units": translation.dialect == "hip" and "tex2D" in names,
    }
    helpers.features |= {name for name, on in features.items() if on}
    if any(rows[name].name in {"texel_array", "texel_array_t"} for name in names):
        _copy_arrays(translation)
    if translation.dialect == "hip" and "texture" in names:
        _manage_references(translation)


def _may_take_result(translation: Translation, callee: Token) -> bool:
    """As `surf2Dread(&value, ...)` does. In a template or a macro the call is not known."""
    call = translation.parsed.calls.get(callee)
    return call is None or call.result == "void"


def _copy_arrays(translation: Translation) -> None:
    """The target's own three-dimensional copy knows nothing of the port's arrays."""
    editor, code = translation.by(rule("array-copy")), translation.helpers.code
    types = [token for token in translation.spelled("cudaMemcpy3DParms") if translation.is_builtin(token)]
    for token in types:
        editor.replace(token, code("array_copy"))
    for name, index in _TAKE_A_COPY.items() if types else ():
        for token in filter(translation.is_builtin, translation.spelled(name)):
            for given in arguments(token.next)[index : index + 1]:
                editor.wrap(given, code("as_pitched("), ")")


def _manage_references(translation: Translation) -> None:
    """A reference is its file's own, unless another names it."""
    meanings = translation.parsed.meanings
    statements = {
        syntax.statement_start(variable.at): variable.at.text
        for variable in translation.parsed.variables
        if variable.at in meanings and (meanings[variable.at].type or "").startswith("texture<")
    }
    shared = {name for first, name in statements.items() if first.text == "extern"}
    for first, name in statements.items():
        is_own = name not in shared and first.text != "static"
        translation.by(rule("texture-reference")).insert_before(first, "static " * is_own + "__managed__ ")
