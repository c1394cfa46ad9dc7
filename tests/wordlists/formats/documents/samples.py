"""Builders of minimal, valid documents."""

import io
import zipfile

from tests.wordlists.formats.helpers import build_zip

XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
OOXML = "http://schemas.openxmlformats.org"
WORD_NAMESPACES = (
    f'xmlns:w="{OOXML}/wordprocessingml/2006/main" xmlns:m="{OOXML}/officeDocument/2006/math" '
    f'xmlns:mc="{OOXML}/markup-compatibility/2006"'
)
WORD_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
ODF_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        "office": "office",
        "text": "text",
        "style": "style",
        "fo": "xsl-fo-compatible",
    }.items()
)
ODT_MEDIA_TYPE = "application/vnd.oasis.opendocument.text"
WORD_STYLES = """
<w:style w:type="paragraph" w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>
<w:style w:type="paragraph" w:styleId="Chapter"><w:name w:val="Chapter"/>
<w:basedOn w:val="berschrift1"/></w:style>
<w:style w:type="character" w:styleId="C1"><w:name w:val="HTML Code"/></w:style>
<w:style w:type="paragraph" w:styleId="Zitat"><w:name w:val="Zitat"/><w:basedOn w:val="Zitat"/>
<w:rPr><w:lang w:val="de-DE"/></w:rPr></w:style>"""


def build_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def build_paragraph(*runs, style=""):
    properties = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{properties}{''.join(runs)}</w:p>"


def _build_relationships(kind, target):
    return (
        f'<Relationships xmlns="{OOXML}/package/2006/relationships"><Relationship Id="r1" '
        f'Type="{OOXML}/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>'
    )


def build_docx(body, language="en-US", doctype="", footnotes=""):
    defaults = f'<w:rPrDefault><w:rPr><w:lang w:val="{language}" w:bidi="ar-SA"/></w:rPr></w:rPrDefault>'
    members = {
        "[Content_Types].xml": f'<Types xmlns="{OOXML}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/word/document.xml" ContentType="{WORD_MEDIA_TYPE}.document.main+xml"/>'
        f'<Override PartName="/word/styles.xml" ContentType="{WORD_MEDIA_TYPE}.styles+xml"/></Types>',
        "_rels/.rels": _build_relationships("officeDocument", "word/document.xml"),
        "word/_rels/document.xml.rels": _build_relationships("styles", "styles.xml"),
        "word/document.xml": f"{XML_DECLARATION}{doctype}<w:document {WORD_NAMESPACES}>"
        f"<w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {WORD_NAMESPACES}><w:docDefaults>{defaults}</w:docDefaults>"
        f"{WORD_STYLES}</w:styles>",
    }
    if footnotes:
        members["word/footnotes.xml"] = f"<w:footnotes {WORD_NAMESPACES}>{footnotes}</w:footnotes>"
    return build_zip(members)


def _build_package(media_type, members):
    """Return a zip archive whose first member is the uncompressed `media_type`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", media_type, zipfile.ZIP_STORED)
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_odt(body, doctype=""):
    entries = {"/": ODT_MEDIA_TYPE, "content.xml": "text/xml", "styles.xml": "text/xml"}
    return _build_package(
        ODT_MEDIA_TYPE,
        {
            "META-INF/manifest.xml": "<m:manifest "
            'xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
            + "".join(f'<m:file-entry m:full-path="{k}" m:media-type="{v}"/>' for k, v in entries.items())
            + "</m:manifest>",
            "styles.xml": f"<office:document-styles {ODF_NAMESPACES}><office:styles>"
            '<style:default-style style:family="paragraph"><style:text-properties fo:language="en"/>'
            '</style:default-style><style:style style:name="Preformatted_20_Text" style:family="paragraph"/>'
            "</office:styles></office:document-styles>",
            "content.xml": f"{XML_DECLARATION}{doctype}<office:document-content {ODF_NAMESPACES}>"
            '<office:automatic-styles><style:style style:name="T1" style:family="text">'
            '<style:text-properties fo:language="de"/></style:style><style:style style:name="P1" '
            'style:family="paragraph" style:parent-style-name="Preformatted_20_Text"/>'
            "</office:automatic-styles>"
            f"<office:body><office:text>{body}</office:text></office:body></office:document-content>",
        },
    )


XHTML_DOCTYPE = (
    '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN" "http://www.w3.org/TR/xhtml11/DTD/xhtml11.dtd">'
)


def build_xhtml(body, doctype=XHTML_DOCTYPE):
    return (
        f'{XML_DECLARATION}{doctype}\n<html xmlns="http://www.w3.org/1999/xhtml">'
        f"<head><title>Untitled</title></head><body>{body}</body></html>"
    )


def build_epub(body, language="en", doctype=XHTML_DOCTYPE, url="text/chapter%2D1.xhtml"):
    return _build_package(
        "application/epub+zip",
        {
            "META-INF/container.xml": '<container version="1.0" '
            'xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles><rootfile '
            'full-path="book/content.opf" media-type="application/oebps-package+xml"/>'
            "</rootfiles></container>",
            "book/content.opf": '<package xmlns="http://www.idpf.org/2007/opf" version="2.0" '
            'unique-identifier="id"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/">'
            f'<dc:title>Untitled</dc:title><dc:language>{language}</dc:language><dc:identifier id="id">1'
            f'</dc:identifier></metadata><manifest><item id="c" href="{url}" '
            'media-type="application/xhtml+xml"/><item id="n" href="toc.ncx" '
            'media-type="application/x-dtbncx+xml"/></manifest><spine toc="n"><itemref idref="c"/></spine>'
            "</package>",
            "book/toc.ncx": '<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/" version="2005-1"><head>'
            '<meta name="dtb:uid" content="1"/></head><docTitle><text>Untitled</text></docTitle><navMap>'
            '<navPoint id="p" playOrder="1"><navLabel><text>One</text></navLabel>'
            f'<content src="{url}"/></navPoint></navMap></ncx>',
            "book/text/chapter-1.xhtml": build_xhtml(body, doctype),
        },
    )


def read_members(data):
    """Return the contents of the zip archive `data` by name, in order."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
