"""A folder that is laid out as Linux's /sys is in the rig."""

import shutil

from fvgui.capture import sysfs


class SysfsTree:
    def __init__(self, folder, monkeypatch):
        self._root = folder / "sys"
        monkeypatch.setattr(sysfs, "ROOT", self._root)
        for bus, version in ((1, " 2.00"), (2, " 3.10")):
            self._write(f"bus/usb/devices/usb{bus}", serial="0000:00:14.0", version=version)

    def add_node(self, number, driver, name=None, index=0, device=None):
        device = device or self._write(f"devices/platform/{driver}.{number}")
        if not (device / "driver").exists():
            (device / "driver").symlink_to(self._write(f"drivers/{driver}"))
        node = self._write(f"class/video4linux/video{number}", name=name or driver, index=index)
        (node / "device").symlink_to(device)

    def plug(self, number, port, serial="", interface=0, bus=1):
        """A USB camera, with its node for metadata."""
        folder = f"bus/usb/devices/{bus}-{port}"
        self._write(
            folder, idVendor="1d6b", idProduct="0102", devpath=port, **({"serial": serial} if serial else {})
        )
        device = self._write(f"{folder}/{bus}-{port}:1.{interface}", bInterfaceNumber=f"{interface:02x}")
        for index in (0, 1):
            self.add_node(number + index, "uvcvideo", "Vein camera", index, device)

    def unplug(self, number):
        device = (self._root / f"class/video4linux/video{number}/device").resolve().parent
        for node in list((self._root / "class/video4linux").iterdir()):
            if (node / "device").resolve().parent == device:
                shutil.rmtree(node)
        shutil.rmtree(device)

    def _write(self, folder, **attributes):
        path = self._root / folder
        path.mkdir(parents=True, exist_ok=True)
        for name, value in attributes.items():
            (path / name).write_text(f"{value}\n")
        return path
