"""What a change of schemas would break in a program that was written against the old ones.

What it sends must still be taken, and what it reads must still be there, with the same type. New fields, new values of
an enumeration and new kinds of frame break nothing.
"""

LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems")
UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")


def breaks(old, new):
    """Both are as `describe.py` prints them."""
    found = []
    for way in ("sent", "received"):
        comparison = Comparison(old["shapes"], new["shapes"], sent=way == "sent")
        for name, schema in old[way].items():
            found += comparison.of(schema, new[way][name], name) if name in new[way] else [f"{name}: is gone"]
    return found


class Comparison:
    def __init__(self, old_shapes, new_shapes, sent):
        self.old_shapes, self.new_shapes, self.sent = old_shapes, new_shapes, sent

    def of(self, old, new, where):
        olds, news = forms(old, self.old_shapes), forms(new, self.new_shapes)
        found = []
        if not self.sent and None not in olds:
            found += [f"{where}: may now be {kind}" for kind in news.keys() - olds.keys() if not is_tag(kind)]
        for kind, form in olds.items():
            if kind in news:
                found += self.of_form(form, news[kind], f"{where}({kind[1]})" if is_tag(kind) else where)
            elif None not in news and (self.sent or is_tag(kind)):
                found.append(f"{where}: can no longer be {kind}")
        return found

    def of_form(self, old, new, where):
        for name, field in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.of(field, new["properties"][name], f"{where}.{name}")
            else:
                yield f"{where}.{name}: is gone"
        for part in ("items", "additionalProperties"):
            if isinstance(old.get(part), dict) and isinstance(new.get(part), dict):
                yield from self.of(old[part], new[part], f"{where}[]")
        for index, pair in enumerate(zip(old.get("prefixItems", []), new.get("prefixItems", []), strict=False)):
            yield from self.of(*pair, f"{where}[{index}]")
        if "enum" in new and (lost := [value for value in old.get("enum", ["anything"]) if value not in new["enum"]]):
            yield f"{where}: can no longer be {lost}"

        was, now = set(old.get("required", [])), set(new.get("required", []))
        if self.sent:
            yield from (f"{where}.{name}: is now required" for name in now - was)
            yield from (f"{where}: has a tighter {bound}" for bound in tighter(old, new))
        else:
            still_there = {name for name, field in new.get("properties", {}).items() if "default" not in field}
            yield from (f"{where}.{name}: may now be missing" for name in (was - now) & still_there)


def tighter(old, new):
    yield from (bound for bound in LOWER if bound in new and (bound not in old or new[bound] > old[bound]))
    yield from (bound for bound in UPPER if bound in new and (bound not in old or new[bound] < old[bound]))
    if new.get("pattern") not in (None, old.get("pattern")):
        yield "pattern"


def forms(schema, shapes):
    """Each form that a value may take: by its JSON type, by ("tag", its `type` field), or under None for any."""
    found = {"null": {}} if schema.get("nullable") else {}
    if "$ref" in schema:
        return found | forms(shapes[schema["$ref"].rpartition("/")[2]], shapes)
    if choices := schema.get("oneOf") or schema.get("anyOf") or schema.get("allOf"):
        return found | {kind: form for choice in choices for kind, form in forms(choice, shapes).items()}
    tag = schema.get("properties", {}).get("type", {}).get("const")
    return found | {("tag", tag) if tag else schema.get("type"): schema}


def is_tag(kind):
    return isinstance(kind, tuple)
