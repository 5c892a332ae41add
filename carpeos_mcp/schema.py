"""A tool's JSON schema, as short as it can be and without `$ref`, which some hosts refuse."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

_UNSAID = ("title", "default", "maxLength", "additionalProperties", "$defs")


class ToolSchema(GenerateJsonSchema):
    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        """An optional argument is one that may be left out, so null is not offered."""
        return self.generate_inner(schema["schema"])

    def generate(self, schema: CoreSchema, mode: JsonSchemaMode = "validation") -> JsonSchemaValue:
        whole = super().generate(schema, mode)

        def shortened(part: Any) -> Any:
            if not isinstance(part, dict):
                return part
            referred = whole["$defs"][part["$ref"].rpartition("/")[2]] if "$ref" in part else {}
            return {key: shortened(each) for key, each in (referred | part).items() if key not in ("$ref", *_UNSAID)}

        return dict(shortened(whole))
