"""Results that can be computed again, and the only code that touches the cache folder.

The folder may be damaged, full, read-only or deleted at any moment, and that must cost only time.
So whatever cannot be read back exactly as it was written is simply absent, a failed write returns
False, and neither raises.
"""

from annotator_gui.cache.checksums import checksum
from annotator_gui.cache.claims import Claim
from annotator_gui.cache.files import CachedFile, Vanished
from annotator_gui.cache.matrices import CachedMatrix
from annotator_gui.cache.size import (
    cache_limit,
    cache_size,
    clear_cache,
    set_cache_limit,
    trim_cache,
)
from annotator_gui.cache.stamps import Stamp, are_settled, stamp, stamps_of
from annotator_gui.cache.tables import CachedTable

__all__ = [
    "CachedFile",
    "CachedMatrix",
    "CachedTable",
    "Claim",
    "Stamp",
    "Vanished",
    "are_settled",
    "cache_limit",
    "cache_size",
    "checksum",
    "clear_cache",
    "set_cache_limit",
    "stamp",
    "stamps_of",
    "trim_cache",
]
