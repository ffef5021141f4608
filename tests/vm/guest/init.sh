#!/bin/busybox sh
# shellcheck shell=sh
# The guest's first process.
set -e
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev
mount -t sysfs sys /sys
# Twice, because kernels differ in which of them needs which.
for module in /modules/* /modules/*; do insmod "$module" || true; done

# device NAME
device() {
  name=$(grep -l "$1" /sys/class/input/event*/device/name) || return
  echo "/dev/input/$(echo "$name" | cut -d/ -f5)"
}
until device Tablet && device keyboard; do sleep 0.1; done
exec /guest /sys/bus/pci/devices/0000:00:02.0/resource0 "$(device Tablet)" "$(device keyboard)"
