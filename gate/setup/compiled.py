"""Suites for Go, Maven, Gradle, Cargo and .NET, whose build tools fetch their own dependencies."""

import re

from gate.setup.folder import Folder
from gate.setup.stack import Stack, Toolchain, newest, toolchain

_GO_FLAGS = r"(?<!\S)-(?:race|short|(?:tags|timeout|p)[= ][\w,]+)(?!\S)"
_OLDEST_JAVA = 17  # that Maven 4 and Gradle 9 run on; it compiles for older ones too


def go(folder: Folder) -> list[Stack]:
    if not folder.has("go.mod"):
        return []
    # Before 1.21 the `go` line chose language features, and no toolchain.
    is_pinned = re.search(r"(?m)^(?:toolchain |go 1\.(?:2[1-9]|[3-9]\d))", folder.text("go.mod"))
    own = re.search(r"(?m)^[^#\n]*(?:\bgo|GO[)}]) test\b(.*)", f"{folder.make_recipe()}\n{folder.workflows()}")
    flags = "".join(f" {flag}" for flag in re.findall(_GO_FLAGS, own[1] if own else ""))
    command = f"mkdir -p gate-out && go test{flags} -coverpkg=./... -coverprofile=gate-out/cover.out ./..."
    version = toolchain(folder, "go", (".go-version",), "stable", "go.mod" if is_pinned else "")
    # The compiler passes over these on Linux.
    skipped = [f"**/*_{system}.go" for system in ("windows", "darwin") if folder.matching(f"**/*_{system}.go")]
    unmeasured = [*folder.sources("go")[1], *skipped]
    return [Stack("go", command, version, coverage="gate-out/cover.out", unmeasured=unmeasured)]


def _java(folder: Folder, targets: list[str]) -> Toolchain:
    version = toolchain(folder, "java", (".java-version", ".sdkmanrc"), str(max([_OLDEST_JAVA, *map(int, targets)])))
    return version._replace(inputs=(*version.inputs, ("distribution", "temurin")))


def maven(folder: Folder) -> list[Stack]:
    if not folder.has("pom.xml"):
        return []
    pom = folder.text("pom.xml")
    java = _java(folder, re.findall(r"<(?:java\.version|(?:maven\.compiler\.)?(?:release|target))>(\d+)<", pom))
    command = f"{'./mvnw' if folder.has('mvnw') else 'mvn'} -B test -Dmaven.test.failure.ignore"
    stack = Stack("maven", command, java, tests="**/target/surefire-reports/TEST-*.xml")
    if "prepare-agent" in re.sub(r"(?s)<(profiles|pluginManagement)>.*?</\1>", "", pom):
        return [stack._replace(command=f"{command} jacoco:report", coverage="**/target/site/jacoco/jacoco.xml")]
    return [stack]


def gradle(folder: Folder) -> list[Stack]:
    if not (scripts := folder.matching("build.gradle*", "settings.gradle*")):
        return []
    build = folder.text(*scripts, *folder.matching("*/build.gradle*"))
    java = _java(folder, re.findall(r"(?:JavaLanguageVersion\.of\(|jvmToolchain\(|JavaVersion\.VERSION_)(\d+)", build))
    command = f"{'./gradlew' if folder.has('gradlew') else 'gradle'} cleanTest test --continue --no-build-cache"
    stack = Stack("gradle", command, java, tests="**/build/test-results/test/*.xml")
    # JaCoCo writes XML only when asked to, and after a failed test only as the test task's finalizer.
    if "xml.required" in build and re.search(r"finalizedBy.*jacocoTestReport", build):
        return [stack._replace(coverage="**/build/reports/jacoco/test/jacocoTestReport.xml")]
    return [stack]


def cargo(folder: Folder) -> list[Stack]:
    return [Stack("cargo", "cargo test --no-fail-fast")] if folder.has("Cargo.toml") else []


def dotnet(folder: Folder) -> list[Stack]:
    if not folder.matching("*.sln", "*.slnx", "*.[cf]sproj"):
        return []
    projects = folder.text(*folder.matching("**/*.[cf]sproj", "**/Directory.*.props"))
    settings = next((text for _, text in folder.upwards("global.json")), "")
    target = newest([f"{version}.x" for version in re.findall(r"[>;]net(\d+\.\d)", projects)], "10.0.x")
    sdk = toolchain(folder, "dotnet", ("global.json",) if '"version"' in settings else (), target)
    stack = Stack("dotnet", "dotnet test --results-directory gate-out/trx", sdk, tests="gate-out/trx/*.trx")
    # Microsoft.Testing.Platform has no `--logger`, and xUnit brings a reporter of its own.
    report = "--report-xunit-trx" if "xunit.v3" in projects and "TrxReport" not in projects else "--report-trx"
    if "Microsoft.Testing.Platform" in settings:
        return [stack._replace(command=f"{stack.command} {report}")]
    if re.search(r"(?i)<TestingPlatformDotnetTestSupport>true", projects):
        return [stack._replace(command=f"dotnet test -- {report}", tests="**/TestResults/*.trx")]
    if "coverlet.collector" in projects:
        command = f"{stack.command} --logger trx --collect 'XPlat Code Coverage'"
        return [stack._replace(command=command, coverage="gate-out/trx/*/coverage.cobertura.xml")]
    return [stack._replace(command=f"{stack.command} --logger trx")]
