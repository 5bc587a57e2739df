# shellcheck shell=bash
# Source this file: it exports JAVA_HOME as a JDK 25 and puts it first on PATH, or exits with an error.

# Reads each JDK's release file, as starting its java would cost every command a JVM start.
cellbus_find_jdk() {
  local home line
  for home in \
    "${JAVA_HOME:-}" \
    /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    {,"${HOME:-}"}/Library/Java/JavaVirtualMachines/*/Contents/Home \
    {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    /home/linuxbrew/.linuxbrew/opt/openjdk*/libexec \
    "${SDKMAN_DIR:-${HOME:-}/.sdkman}"/candidates/java/* \
    "${HOME:-}"/{.jdks,.asdf/installs/java,.local/share/mise/installs/java}/*; do
    [[ -x $home/bin/javac && -r $home/release ]] || continue
    while IFS= read -r line; do
      if [[ $line == 'JAVA_VERSION="25'[\".-]* ]]; then
        JAVA_HOME=$home
        return 0
      fi
    done <"$home/release"
  done
  # The java on PATH may be a shim or live anywhere, so it has to be asked.
  home=$(java -XshowSettings:properties -version 2>&1 |
    awk -F' = ' '/ java.home =/ { home = $2 } / java.specification.version = 25$/ { print home }') || return 1
  [[ -n $home && -x $home/bin/javac ]] && JAVA_HOME=$home
}

if ! cellbus_find_jdk; then
  echo "cellbus: found no JDK 25. Install one (such as Eclipse Temurin 25), or set JAVA_HOME to the one you have." >&2
  exit 1
fi
export JAVA_HOME PATH="$JAVA_HOME/bin:$PATH"
