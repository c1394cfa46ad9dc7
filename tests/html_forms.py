"""Helpers that read a page's form values as a browser submits them, hidden fields included."""

from html.parser import HTMLParser


class _FormParser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.select_name = [], None

    def handle_starttag(self, tag, attributes):
        attrs = dict(attributes)
        if tag == "form":
            self.forms.append(({}, set()))
        elif tag in ("input", "select") and "name" in attrs:
            values, names = self.forms[-1]
            names.add(attrs["name"])
            is_checkable = attrs.get("type") in ("checkbox", "radio")
            if tag == "select":
                self.select_name = attrs["name"]
            elif "checked" in attrs or not is_checkable:
                values.setdefault(attrs["name"], []).append(attrs.get("value", "on" * is_checkable))
        elif tag == "option" and ("selected" in attrs or self.select_name not in self.forms[-1][0]):
            self.forms[-1][0][self.select_name] = [attrs["value"]]


def parse_form_fields(page, field_name, index=0):
    """Return the initial values of the `index`-th form that has the field `field_name`."""
    parser = _FormParser()
    parser.feed(page.text)
    return [values for values, names in parser.forms if field_name in names][index]


def find_secret(page):
    """Return the link or token that `page` shows for copying, or None."""
    return next(
        (str(message) for message in page.context["messages"] if message.extra_tags == "secret"), None
    )
