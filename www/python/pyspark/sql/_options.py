"""The options of a read or a write."""

from typing import Any, Self

from _deltalab import engine
from _deltalab.lacks import Partial, lacks
from _deltalab.paths import lab_path

from .._engine import spell_option
from ..errors import IllegalArgumentException

#: Options that Spark or Delta heeds and the lab does not, by format. Beside some is the value that changes nothing.
_LACKED = {
    "delta": "compression replaceOn replaceUsing targetAlias useNullIntolerantEqualityWithDPO",
    "parquet": "datetimeRebaseMode int96RebaseMode compression=snappy",
    "csv": "nanValue=NaN positiveInf=Inf negativeInf=-Inf emptyValue charToEscapeQuoteEscaping enforceSchema=true locale "
    "samplingRatio=1.0 unescapedQuoteHandling preferDate=true maxColumns maxCharsPerColumn=-1 escapeQuotes=true lineSep=\n",
    "json": "prefersDecimal=false allowComments=false allowUnquotedFieldNames=false allowSingleQuotes locale lineSep=\n "
    "allowNumericLeadingZeros=false allowBackslashEscapingAnyCharacter=false allowUnquotedControlChars=false "
    "allowNonNumericNumbers=true dropFieldIfAllNull=false inferTimestamp=false samplingRatio=1.0 dateFormat "
    "timestampFormat timestampNTZFormat singleVariantColumn ignoreNullFields=true",
    "text": "",
}
_LACKED_IN_ANY = (
    "timeZone modifiedBefore modifiedAfter ignoreCorruptFiles=false ignoreMissingFiles=false encoding=utf-8"
)


def place(path: Any) -> str:
    """A path as SQL takes it. A URL keeps its scheme, since VACUUM minds whether a table is on S3."""
    return str(path) if ":/" in str(path) else lab_path(path)


class Options(Partial):
    def __init__(self) -> None:
        self._format = "delta"
        #: Names are in lower case, as Spark ignores their case. A table property keeps its own.
        self._options: dict[str, str] = {}

    def format(self, source: str) -> Self:
        self._format = source.lower()
        return self

    def option(self, key: str, value: object) -> Self:
        name = (
            key
            if key.startswith("delta.")
            else {"charset": "encoding", "delimiter": "sep"}.get(key.lower(), key.lower())
        )
        if value is not None:
            self._options[name] = spell_option(value)
        return self

    def options(self, **options: object) -> Self:
        for key, value in options.items():
            self.option(key, value)
        return self

    def _flag(self, name: str, default: bool = False) -> bool:
        value = self._options.get(name.lower(), spell_option(default)).lower()
        if value not in ("true", "false"):
            raise IllegalArgumentException(
                f"The option {name} is true or false, not {value!r}.", "DELTA_ILLEGAL_OPTION"
            )
        return value == "true"

    def _heeded(self, names: str) -> dict[str, str]:
        """Those of the options that are among `names`. Of any other, the learner is told."""
        if self._format not in _LACKED:
            raise lacks(f"the format {self._format}")
        known = names.lower().split()
        lacked = (each.partition("=") for each in f"{_LACKED[self._format]} {_LACKED_IN_ANY}".split(" "))
        harmless = {name.lower(): value.lower() for name, _, value in lacked}
        for key, value in self._options.items():
            if key in known or key == "path":
                continue
            if key not in harmless or (self._format in ("delta", "parquet") and key == "encoding"):
                engine.note(
                    f"The option {key} means nothing to {self._format} here, so it is ignored, as it is in Spark."
                )
            elif not harmless[key] or harmless[key] != value.lower():
                raise lacks(f"the {self._format} option {key}")
        return {key: value for key, value in self._options.items() if key in known}
