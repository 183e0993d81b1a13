"""Where frames come from: image files, videos, cameras, USB sensors and the demo sensor."""
