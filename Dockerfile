# Any Debian image with Python 3.15 or newer will do.
ARG BASE=python:3.15-slim
FROM ${BASE}

# Debian's git depends on Perl for commands that Gate never uses, so Perl's files are left out.
# git-lfs serves a checkout made with `lfs: true`, which turns it on in the repository's own config.
# hadolint ignore=DL3008
RUN if ! command -v git-lfs >/dev/null; then \
      printf 'path-exclude=%s\n' '/usr/share/doc/*' '/usr/share/man/*' '/usr/share/locale/*' '/usr/share/perl/*' \
        '/usr/lib/*/perl/*' '/usr/lib/*/libperl.so*' >/etc/dpkg/dpkg.cfg.d/gate \
      && apt-get update \
      && apt-get install --yes --no-install-recommends git git-lfs \
      && apt-get clean \
      && rm -rf /var/lib/apt/lists/* /etc/dpkg/dpkg.cfg.d/gate; \
    fi \
    && git lfs uninstall --system --skip-repo \
    && git config --system --add safe.directory '*'

# --no-deps leaves out what actions-toolkit needs only for modules that Gate does not import.
COPY requirements.txt /opt/gate/
RUN python3 -m venv --without-pip /opt/gate/venv \
    && python3 -m pip --python /opt/gate/venv/bin/python install --no-cache-dir --no-deps --only-binary :all: \
      --require-hashes --requirement /opt/gate/requirements.txt \
    && for packages in /opt/gate/venv/lib/python3*/site-packages; do \
      rm -rf "$packages/tests" && echo /opt/gate >"$packages/gate.pth"; \
    done

COPY entrypoint.py /opt/gate/
COPY schemas /opt/gate/schemas
COPY gate /opt/gate/gate

# The base image ships the standard library without bytecode; loading every module and lazy import compiles what Gate uses.
RUN /opt/gate/venv/bin/python -I -m compileall -q /opt/gate/gate \
    && /opt/gate/venv/bin/python -I -c "import gate, httpcore, importlib, inspect, pkgutil; \
[inspect.getmembers(importlib.import_module(found.name)) for found in pkgutil.walk_packages(gate.__path__, 'gate.') \
if {'__main__', 'plugin', 'shims'}.isdisjoint(found.name.split('.'))]"

# No shell, which would drop inputs with hyphens. -I keeps the workspace's modules from shadowing Gate's.
ENTRYPOINT ["/opt/gate/venv/bin/python", "-I", "/opt/gate/entrypoint.py"]
