from fvgui.capture.demo import FINGERS, Cue, DemoSensor
from fvgui.ui.capture.demo_controls import DemoControls


def test_directs_the_sensor_and_shows_only_with_one(qtbot):
    controls, sensor = DemoControls(), DemoSensor()
    qtbot.addWidget(controls)
    controls.set_sensor(sensor)
    controls.finger.setCurrentIndex(2)
    controls.effects["is_aged"].trigger()
    controls.place.click()
    assert (sensor.scene, sensor.repeats, sensor.is_placed) == (Cue(FINGERS[2], is_aged=True), False, False)
    assert (controls.place.text(), controls.isHidden()) == ("Place finger", False)
    controls.set_sensor(DemoSensor())
    assert (controls.finger.currentIndex(), controls.repeats.isChecked()) == (0, True)
    controls.set_sensor(None)
    assert controls.isHidden()
