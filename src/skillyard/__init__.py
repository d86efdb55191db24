"""Skillyard shows what coding agents really make of your Agent Skills."""

__version__ = "0.1.0"
__all__ = ["Library", "__version__"]

TYPE_CHECKING = False  # the prompt hook imports this package, and cannot afford `typing`
if TYPE_CHECKING:
    from skillyard.library import Library
else:

    def __getattr__(name):
        if name != "Library":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from skillyard.library import Library

        return Library
