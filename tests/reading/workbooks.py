"""Writes .xlsx files part by part, so that a test can write them as any program does."""

import io
import re
import zipfile
from xml.sax.saxutils import escape

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


class Xml(str):
    """A cell or a row as it is stored."""


def number(stored, style=0):
    return Xml(f'<c s="{style}"><v>{stored}</v></c>')


def cell_xml(value):
    if isinstance(value, Xml):
        return value
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is></c>' if value else "<c/>"
    return number(value)


def sheet(*rows, after=""):
    """A row is a list of cells, or text with commas between them."""
    body = "".join(
        row
        if isinstance(row, Xml)
        else "<row>" + "".join(map(cell_xml, row.split(",") if isinstance(row, str) else row)) + "</row>"
        for row in rows
    )
    return f'<worksheet xmlns="{MAIN}"><dimension ref="A1"/><sheetData>{body}</sheetData>{after}</worksheet>'


def relationships(*links):
    body = "".join(
        f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(links)
    )
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{body}</Relationships>'


def parts_of(sheets, strings="", formats=(), settings="", hidden=(), folder=""):
    """`formats` are those of the styles from 1 on: a built-in one's number, or a code."""
    sheets = sheets if isinstance(sheets, dict) else {"Sheet1": sheets}
    listed = "".join(
        f'<sheet name="{name}" sheetId="{n + 1}" state="{"hidden" if name in hidden else "visible"}" r:id="r{n}"/>'
        for n, name in enumerate(sheets)
    )
    ids = [0, *(code if isinstance(code, int) else 164 + n for n, code in enumerate(formats))]
    codes = "".join(
        f"<numFmt numFmtId='{164 + n}' formatCode='{code}'/>" for n, code in enumerate(formats) if isinstance(code, str)
    )
    styles = "".join(f'<xf numFmtId="{one}"/>' for one in ids)
    return {
        "_rels/.rels": relationships(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}">'
        f"{settings}<sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": relationships(
            *[("worksheet", f"{folder}worksheets/s{n}.xml") for n in range(len(sheets))],
            ("sharedStrings", f"{folder}texts.xml"),
            ("styles", f"{folder}styles.xml"),
        ),
        "xl/texts.xml": f'<sst xmlns="{MAIN}">{strings}</sst>',
        "xl/styles.xml": f'<styleSheet xmlns="{MAIN}"><numFmts>{codes}</numFmts>'
        f'<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs>{styles}</cellXfs></styleSheet>',
    } | {f"xl/worksheets/s{n}.xml": xml for n, xml in enumerate(sheets.values())}


def with_prefix(xml):
    return re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=")


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(sheets, **more):
    return zipped(parts_of(sheets, **more))
