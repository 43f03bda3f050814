"""The numbers and structures that OpenVX 1.3 fixes for every implementation, so that no header is needed."""

import ctypes
from ctypes import c_int32, c_size_t, c_uint16, c_uint32, c_uint64, c_void_p

# Status -1 is the first.
STATUS_NAMES = (
    "VX_FAILURE",
    *(
        f"VX_ERROR_{name}"
        for name in """NOT_IMPLEMENTED NOT_SUPPORTED NOT_SUFFICIENT NOT_ALLOCATED NOT_COMPATIBLE NO_RESOURCES NO_MEMORY
        OPTIMIZED_AWAY INVALID_PARAMETERS INVALID_MODULE INVALID_REFERENCE INVALID_LINK INVALID_FORMAT INVALID_DIMENSION
        INVALID_VALUE INVALID_TYPE INVALID_GRAPH INVALID_NODE INVALID_SCOPE GRAPH_SCHEDULED GRAPH_ABANDONED
        MULTIPLE_WRITERS REFERENCE_NONZERO""".split()  # noqa: SIM905
    ),
)
FAILURE, NOT_IMPLEMENTED, NOT_SUPPORTED, INVALID_FORMAT = -1, -2, -3, -14

# By NumPy's name for the same type.
DATA_TYPES = {
    "int8": 0x2,
    "uint8": 0x3,
    "int16": 0x4,
    "uint16": 0x5,
    "int32": 0x6,
    "uint32": 0x7,
    "int64": 0x8,
    "uint64": 0x9,
    "float32": 0xA,
    "float64": 0xB,
    "size": 0xD,
    "bool": 0x10,
}
TYPE_KEYPOINT, TYPE_COORDINATES, TYPE_FLOAT_COORDINATES, TYPE_LINE = 0x21, 0x22, 0x24, 0x2A
TYPE_IMAGE = 0x80F

INPUT, OUTPUT = 0, 1
PARAMETER_REQUIRED = 0x8000
READ_ONLY, WRITE_ONLY, READ_AND_WRITE = 0x11001, 0x11002, 0x11003
HOST_MEMORY = 0xE001
NO_GAP_X = 1
ENABLE_PERFORMANCE = 0x3003
THRESHOLD_BINARY, THRESHOLD_RANGE = 0xB000, 0xB001
PATTERN_BOX = 0x17000
BORDER_MODES = {"undefined": 0xC000, "constant": 0xC001, "replicate": 0xC002}
# An image starts as BT.709.
COLOUR_SPACES = {"BT601_525": 0x6001, "BT601_625": 0x6002}
SATURATE, ROUND_TO_ZERO = 0xA001, 0x12001
NN_SIZE_FLOOR, NN_MAX_POOLING, NN_RELU = 0x1A000, 0x1B000, 0x1D002
SCHEDULE_QUEUE_AUTO = 0x21001

CONTEXT_VERSION, CONTEXT_REFERENCES, CONTEXT_IMPLEMENTATION = 0x80101, 0x80104, 0x80105
CONTEXT_IMMEDIATE_BORDER = 0x8010A
GRAPH_PERFORMANCE = 0x80202
NODE_PERFORMANCE, NODE_BORDER = 0x80301, 0x80302
IMAGE_WIDTH, IMAGE_HEIGHT, IMAGE_SPACE = 0x80F00, 0x80F01, 0x80F04
CONVOLUTION_SCALE = 0x80C02
ARRAY_LENGTH = 0x80E01
IMPLEMENTATION_NAME_BYTES, KERNEL_NAME_BYTES = 64, 256

_FORMAT_CODES = {
    "U1": "U001",
    "U8": "U008",
    "U16": "U016",
    "S16": "S016",
    "U32": "U032",
    "S32": "S032",
    "RGB": "RGB2",
    "RGBX": "RGBA",
}


def format_code(name: str) -> int:
    """Four characters, which for the YUV formats are their names."""
    return int.from_bytes(_FORMAT_CODES.get(name, name).encode(), "little")


def status_name(status: int) -> str:
    return STATUS_NAMES[-status - 1] if -len(STATUS_NAMES) <= status < 0 else f"status {status}"


class Rectangle(ctypes.Structure):
    _fields_ = tuple((name, c_uint32) for name in ("start_x", "start_y", "end_x", "end_y"))


class Addressing(ctypes.Structure):
    _fields_ = (
        ("dim_x", c_uint32),
        ("dim_y", c_uint32),
        ("stride_x", c_int32),
        ("stride_y", c_int32),
        ("scale_x", c_uint32),
        ("scale_y", c_uint32),
        ("step_x", c_uint32),
        ("step_y", c_uint16),
        ("stride_x_bits", c_uint16),
    )


# A union of every format's pixel. Written as its widest integer, a value is right for all with one channel,
# on a little-endian machine.
PixelValue = c_int32 * 4


class Border(ctypes.Structure):
    _fields_ = (("mode", c_int32), ("constant", PixelValue))


def border(mode: str, value: int) -> Border:
    return Border(BORDER_MODES[mode], PixelValue(value))


class Performance(ctypes.Structure):
    """Nanoseconds, apart from `num`."""

    _fields_ = tuple((name, c_uint64) for name in ("last", "begin", "end", "sum", "mean", "min", "num", "max"))


class QueueParameters(ctypes.Structure):
    _fields_ = (("index", c_uint32), ("count", c_uint32), ("references", ctypes.POINTER(c_void_p)))


class ConvolutionLayerParameters(ctypes.Structure):
    _fields_ = (
        ("padding_x", c_size_t),
        ("padding_y", c_size_t),
        ("overflow_policy", c_int32),
        ("rounding_policy", c_int32),
        ("size_rounding", c_int32),
        ("dilation_x", c_size_t),
        ("dilation_y", c_size_t),
    )
