"""A Word document (ECMA-376), whose formulas are Word's own equations."""

import io
import zipfile
from html import escape

from unscrawl.formats import FORMATS
from unscrawl.formats.prose import Span, stands_alone
from unscrawl.server.document.lines import Line
from unscrawl.server.document.md import paragraphs

WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_SCHEMAS = "http://schemas.openxmlformats.org"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_FIXED_PARTS = {
    "[Content_Types].xml": (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/word/document.xml" ContentType="{WORD_TYPE}.document.main+xml"/>'
        "</Types>"
    ),
    "_rels/.rels": (
        f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
        f'<Relationship Id="rId1" Target="word/document.xml" '
        f'Type="{_SCHEMAS}/officeDocument/2006/relationships/officeDocument"/>'
        "</Relationships>"
    ),
}


def write(lines: list[Line]) -> bytes:
    document = (
        f'<w:document xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" '
        f'xmlns:m="{_SCHEMAS}/officeDocument/2006/math">'
        f"<w:body>{''.join(map(_paragraph, paragraphs(lines) or [[]]))}</w:body></w:document>"
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, xml in (_FIXED_PARTS | {"word/document.xml": document}).items():
            package.writestr(name, _DECLARATION + xml)
    return file.getvalue()


def _paragraph(spans: list[Span]) -> str:
    runs = "".join(
        f'<w:r><w:t xml:space="preserve">{escape(span)}</w:t></w:r>'
        if isinstance(span, str)
        else FORMATS["omml"](span)
        for span in spans
    )
    runs = f"<m:oMathPara>{runs}</m:oMathPara>" if stands_alone(spans) else runs
    return f'<w:p><w:pPr><w:spacing w:after="120"/></w:pPr>{runs}</w:p>'
