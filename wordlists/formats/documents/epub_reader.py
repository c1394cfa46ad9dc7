"""Reading EPUB 2 and 3."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from hyphsite.errors import InputError
from wordlists.formats.documents.detection import EPUB_CONTAINER_PATH
from wordlists.formats.documents.html_reader import read_xhtml
from wordlists.formats.documents.source_files import Archive, Package
from wordlists.formats.documents.xml_parser import parse_xml_tree

ENCRYPTION_PATH = "META-INF/encryption.xml"


def read_epub(archive: Archive) -> Package:
    """Parse the XHTML files in the spine of the EPUB `archive`."""
    root_paths = [
        file.get("full-path", "") for file in _load_tree(archive, EPUB_CONTAINER_PATH).iter("rootfile")
    ]
    if not root_paths:
        raise InputError(f"{EPUB_CONTAINER_PATH}: it names no package file")
    root = _load_tree(archive, _resolve_path(archive, "", root_paths[0]))
    directory = posixpath.dirname(root_paths[0])
    paths = dict.fromkeys(_resolve_path(archive, directory, url) for url in _iter_spine_urls(root))
    if ENCRYPTION_PATH in archive.members:  # it may list only fonts
        references = _load_tree(archive, ENCRYPTION_PATH).iter("CipherReference")
        if any(unquote(reference.get("URI", "")) in paths for reference in references):
            raise InputError("its text is encrypted (DRM)")
    language = root.findtext(".//language", "").strip()
    package = Package(archive, {})
    for path in paths:
        with archive.open_markup(path) as source:
            package.documents[path] = read_xhtml(source, language)
    return package


def _load_tree(archive: Archive, path: str) -> Element:
    with archive.open_markup(path) as source:
        return parse_xml_tree(source.text)


def _iter_spine_urls(root: Element) -> Iterator[str]:
    """Yield the URLs of the XHTML files of the package element `root`, in reading order."""
    item_by_id = {item.get("id"): item for item in root.iter("item")}
    for reference in root.iter("itemref"):
        item = item_by_id.get(reference.get("idref"))
        if item is not None and "html" in item.get("media-type", ""):
            yield item.get("href", "")


def _resolve_path(archive: Archive, directory: str, url: str) -> str:
    """Return the member of `archive` that `url` names, relative to `directory`, or raise `InputError`."""
    path = posixpath.normpath(posixpath.join(directory, unquote(url.partition("#")[0])))
    if path not in archive.members:
        raise InputError(f"it refers to “{url[:100]}”, which is external or missing")
    return path
