"""The kind of application, judged from manifests alone."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from gate.core.text import FormatError, decode, parse_json

# Dependencies, manifest keys (`key:`) and files (`file:`) that give each signal.
_SIGNALS = {
    "plugin": "file:.claude-plugin/plugin.json",
    "frontend": "react react-dom next nuxt vue svelte expo react-native @angular/core solid-js preact"
    " file:next.config file:nuxt.config file:svelte.config streamlit dash yew leptos dioxus"
    " vaadin-spring-boot-starter microsoft.net.sdk.blazorwebassembly",
    "backend": "express fastify hono koa @nestjs/core firebase-functions firebase-admin"
    " django flask fastapi starlette litestar sanic tornado"
    " github.com/gin-gonic/gin github.com/labstack/echo github.com/go-chi/chi github.com/gofiber/fiber"
    " github.com/gorilla/mux axum actix-web rocket warp"
    " spring-boot-starter-web spring-boot-starter-webflux ktor-server-core quarkus-rest micronaut-http-server-netty"
    " microsoft.net.sdk.web",
    "database": "firebase @firebase/firestore @google-cloud/firestore prisma @prisma/client drizzle-orm"
    " better-sqlite3 sqlite3 pg mongoose mongodb file:prisma/schema.prisma file:drizzle.config"
    " django sqlalchemy psycopg psycopg2 psycopg2-binary asyncpg pymongo gorm.io/gorm github.com/jackc/pgx"
    " sqlx diesel sea-orm spring-boot-starter-data-jpa hibernate-core microsoft.entityframeworkcore dapper npgsql",
    "cli": "key:bin commander yargs oclif @oclif/core cac citty meow clipanion"
    " key:project.scripts key:tool.poetry.scripts console-scripts click typer"
    " github.com/spf13/cobra github.com/urfave/cli file:main.go clap file:src/main.rs picocli system.commandline exe",
    "library": "key:main key:module key:exports key:types file:pyproject.toml file:setup.py file:go.mod"
    " file:Cargo.toml file:pom.xml file:build.gradle file:build.gradle.kts microsoft.net.sdk",
}
_FIRST_MATCH = (
    ("claude-code-plugin", {"plugin"}),
    ("full-stack-db", {"frontend", "database"}),
    ("spa-api", {"frontend", "backend"}),
    ("api-service", {"backend"}),
    ("spa", {"frontend"}),
    ("cli-tool", {"cli"}),
    ("library", {"library"}),
)
_REQUIREMENT = r"""(?:^|["'])([\w.-]++)(?=[ \t]*+(?:[]["'<>=~!;@#]|\r?$))"""
_NAME_PATTERNS = {
    **dict.fromkeys(("toml", "txt", "py", "pipfile"), _REQUIREMENT),
    "cfg": r"^[ \t]*+([\w.-]++)",
    "mod": r"^(?:require)?[ \t]++([\w./-]+?)(?:/v\d++)? v\S++[ \t\r]*+$",  # not `// indirect`
    "xml": r"<artifactId>([\w.-]++)<",
    **dict.fromkeys(("gradle", "kts"), r":([\w.-]++)"),
    **dict.fromkeys(("csproj", "fsproj", "vbproj"), r'(?:Sdk="|Include="|<OutputType>)([\w.]++)'),
}
_DEPENDENCY_MAPS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def classify(manifests: Mapping[str, bytes], files: frozenset[str]) -> str | None:
    """None when nothing says. Paths start at the project's folder."""
    evidence = {f"file:{name}" for path in files for name in (path, path.rpartition(".")[0])}
    if any(path.endswith("/.claude-plugin/plugin.json") for path in files):
        evidence.add("file:.claude-plugin/plugin.json")
    for path, data in manifests.items():
        with suppress(FormatError, AttributeError, TypeError, ValueError, RecursionError):  # the type only advises
            evidence.update(_names(path, data))
    signals = {signal for signal, names in _SIGNALS.items() if evidence.intersection(names.split())}
    fallback = "static" if "package.json" in files or "index.html" in files else None
    return next((app_type for app_type, needed in _FIRST_MATCH if needed <= signals), fallback)


def _names(path: str, data: bytes) -> Iterator[str]:
    if path.endswith("package.json"):
        document = parse_json(data)
        yield from (f"key:{key}" for key in document)
        yield from (name for key in _DEPENDENCY_MAPS for name in document.get(key) or ())
    elif pattern := _NAME_PATTERNS.get(re.split(r"[./]", path)[-1].lower()):
        text = decode(data, "replace")
        yield from (name.lower().replace("_", "-") for name in re.findall(pattern, text, re.MULTILINE))
        yield from (f"key:{table}" for table in re.findall(r"^\[\[?([\w.]++)\]", text, re.MULTILINE))
