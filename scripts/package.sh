#!/usr/bin/env bash
# Builds a .deb for this machine's release of Debian, and prints its path.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/install.sh
source "$root/scripts/install.sh"
# shellcheck source=scripts/build.sh
source "$root/scripts/build.sh"

(($# == 0)) || fail "./dev package takes no arguments."
install_packages build package
build_programs

# It is laid out as Debian's own tools expect.
scratch=$(mktemp -d -p "$build")
trap 'rm -rf "$scratch"' EXIT
tree=$scratch/debian/steadyhand

install_documents() {
  local folder=$tree/usr/share/doc/steadyhand name
  install -D --target-directory="$folder" --mode=644 "$root/deploy/debian/copyright"
  for name in README.md docs examples; do ln -s "../../steadyhand/$name" "$folder/"; done
  cp /usr/share/doc/libcli11-dev/copyright "$folder/copyright.cli11"
  cp /usr/share/doc/nlohmann-json3-dev/copyright "$folder/copyright.nlohmann-json"
}

# The packages of the libraries that the programs load, each at the oldest version that will do.
library_packages() (
  cd "$scratch"
  touch debian/control
  dpkg-shlibdeps -O --warnings=0 "$tree"/usr/bin/* | sed -n 's/^shlibs:Depends=//p'
)

say "Packaging"
cmake --install "$build" --prefix "$tree/usr" --strip >/dev/null
install_documents
install -D --target-directory="$tree/DEBIAN" "$root"/deploy/debian/{preinst,postrm}

# Each release has its own libraries, and so its own package. A later one's counts as an upgrade.
release=$(os_release VERSION_ID)
version=$(project_version)-1${release:++$(os_release ID)$release}
architecture=$(dpkg --print-architecture)
depends=$(packages_of demo | sed 's/$/, /' | tr -d '\n')$(library_packages)
size=$(du --summarize --apparent-size --block-size=1K "$tree/usr" | cut -f1)
sed -e "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/; s/@SIZE@/$size/" \
  -e "s/@DEPENDS@/$depends/" "$root/deploy/debian/control" >"$tree/DEBIAN/control"
(cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
# Whatever the umask of the checkout and of this shell.
chmod -R u=rwX,go=rX,a-s "$tree"

package=$build/steadyhand_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zxz -z1 --build "$tree" "$scratch/package.deb" >/dev/null
rm -f "$build"/steadyhand_*.deb
mv "$scratch/package.deb" "$package"
echo "$package"
