from drf_spectacular.openapi import AutoSchema


class Schema(AutoSchema):
    def get_operation_id(self) -> str:
        """The method and the whole path, which no two routes share."""
        words = self.path.removeprefix("/api/").replace("{", "").replace("}", "").replace(".", "/")
        return "_".join([self.method.lower(), *filter(None, words.replace("-", "_").split("/"))])
