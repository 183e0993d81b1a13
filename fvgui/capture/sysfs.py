"""What Linux says of a USB device in /sys. It needs no permission, and does not wake the device."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path("/sys")


@dataclass(frozen=True)
class UsbFacts:
    vendor: int
    product: int
    name: str
    serial: str
    port: str
    """The controller and the way through the hubs. Unlike a bus's number, it outlasts a restart."""

    @property
    def device_id(self) -> str:
        """The same through the kernel's driver and through direct USB."""
        return f"{self.vendor:04x}:{self.product:04x}@{self.port}"


def usb_facts(folder: Path) -> UsbFacts | None:
    """Reads a USB device's folder. None if it is no such folder, or the device has just been unplugged."""
    name, serial = attribute(folder / "product"), attribute(folder / "serial")
    # These come last. If they can still be read, a missing serial number is really missing.
    vendor, product, way = (attribute(folder / each) for each in ("idVendor", "idProduct", "devpath"))
    if not (vendor and product and way):
        return None
    root_hub = ROOT / "bus/usb/devices" / f"usb{folder.name.partition('-')[0]}"
    # One controller numbers its USB 2 ports and its USB 3 ports apart.
    kind = "usb3" if attribute(root_hub / "version").startswith("3") else "usb"
    port = f"{kind}-{attribute(root_hub / 'serial')}-{way}"
    return UsbFacts(int(vendor, 16), int(product, 16), name, serial, port)


def usb_folder(bus: int, ports: tuple[int, ...]) -> Path:
    return ROOT / "bus/usb/devices" / f"{bus}-{'.'.join(map(str, ports))}"


def driver_of(folder: Path) -> str:
    """The name of the driver that has a device or an interface, or nothing."""
    link = folder / "driver"
    return link.resolve().name if link.exists() else ""


def attribute(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace").strip()
    except OSError:
        return ""
