<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="de">
<context>
    <name>Guide</name>
    <message>
        <source>One moment, please</source>
        <translation>Einen Moment, bitte</translation>
    </message>
    <message>
        <source>See the veins in your finger</source>
        <translation>Sehen Sie die Venen in Ihrem Finger</translation>
    </message>
    <message>
        <source>Choose a finger</source>
        <translation>Wählen Sie einen Finger</translation>
    </message>
    <message>
        <source>Place your finger</source>
        <translation>Legen Sie den Finger auf</translation>
    </message>
    <message>
        <source>Slide it further in</source>
        <translation>Weiter hineinschieben</translation>
    </message>
    <message>
        <source>Move it to the middle</source>
        <translation>In die Mitte rücken</translation>
    </message>
    <message>
        <source>A little further from the camera</source>
        <translation>Etwas weiter weg von der Kamera</translation>
    </message>
    <message>
        <source>One finger only</source>
        <translation>Nur einen Finger</translation>
    </message>
    <message>
        <source>Hold still</source>
        <translation>Stillhalten</translation>
    </message>
    <message>
        <source>Good. Lift your finger</source>
        <translation>Gut. Heben Sie den Finger</translation>
    </message>
    <message>
        <source>Lift it, then place it again</source>
        <translation>Anheben und neu auflegen</translation>
    </message>
    <message>
        <source>Now this finger</source>
        <translation>Jetzt diesen Finger</translation>
    </message>
    <message>
        <source>All done. Thank you</source>
        <translation>Fertig. Vielen Dank</translation>
    </message>
    <message>
        <source>Please try again</source>
        <translation>Bitte noch einmal</translation>
    </message>
    <message>
        <source>Again, and hold still for longer</source>
        <translation>Noch einmal, und länger stillhalten</translation>
    </message>
    <message>
        <source>Please use this finger</source>
        <translation>Bitte diesen Finger</translation>
    </message>
    <message>
        <source>Someone else is expected</source>
        <translation>Eine andere Person wird erwartet</translation>
    </message>
    <message>
        <source>That finger is enrolled already</source>
        <translation>Dieser Finger ist schon registriert</translation>
    </message>
    <message>
        <source>Please choose another name</source>
        <translation>Bitte einen anderen Namen wählen</translation>
    </message>
    <message>
        <source>These are your veins</source>
        <translation>Das sind Ihre Venen</translation>
    </message>
    <message>
        <source>It’s you</source>
        <translation>Sie sind es</translation>
    </message>
    <message>
        <source>Not recognised</source>
        <translation>Nicht erkannt</translation>
    </message>
    <message>
        <source>You have been forgotten</source>
        <translation>Ihre Daten sind gelöscht</translation>
    </message>
    <message>
        <source>The picture is not clear</source>
        <translation>Das Bild ist nicht klar</translation>
    </message>
    <message>
        <source>Something is wrong</source>
        <translation>Etwas stimmt nicht</translation>
    </message>
    <message>
        <source>Please ask the staff</source>
        <translation>Bitte fragen Sie das Personal</translation>
    </message>
    <message>
        <source>Rest one finger lightly on the sensor</source>
        <translation>Legen Sie einen Finger leicht auf den Sensor</translation>
    </message>
    <message>
        <source>Enrol, and it will know you</source>
        <translation>Registrieren Sie sich, dann werden Sie erkannt</translation>
    </message>
    <message>
        <source>No pulse was seen</source>
        <translation>Kein Puls erkannt</translation>
    </message>
    <message>
        <source>Left thumb</source>
        <translation>Linker Daumen</translation>
    </message>
    <message>
        <source>Left index finger</source>
        <translation>Linker Zeigefinger</translation>
    </message>
    <message>
        <source>Left middle finger</source>
        <translation>Linker Mittelfinger</translation>
    </message>
    <message>
        <source>Left ring finger</source>
        <translation>Linker Ringfinger</translation>
    </message>
    <message>
        <source>Left little finger</source>
        <translation>Linker kleiner Finger</translation>
    </message>
    <message>
        <source>Right thumb</source>
        <translation>Rechter Daumen</translation>
    </message>
    <message>
        <source>Right index finger</source>
        <translation>Rechter Zeigefinger</translation>
    </message>
    <message>
        <source>Right middle finger</source>
        <translation>Rechter Mittelfinger</translation>
    </message>
    <message>
        <source>Right ring finger</source>
        <translation>Rechter Ringfinger</translation>
    </message>
    <message>
        <source>Right little finger</source>
        <translation>Rechter kleiner Finger</translation>
    </message>
    <message>
        <source>Enrol me</source>
        <translation>Registrieren</translation>
    </message>
    <message>
        <source>Forget me</source>
        <translation>Meine Daten löschen</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>Start</translation>
    </message>
    <message>
        <source>Back</source>
        <translation>Zurück</translation>
    </message>
    <message>
        <source>Your name</source>
        <translation>Ihr Name</translation>
    </message>
    <message>
        <source>A guest’s veins are never saved</source>
        <translation>Gäste werden nie gespeichert</translation>
    </message>
    <message>
        <source>Simulated finger</source>
        <translation>Simulierter Finger</translation>
    </message>
</context>
</TS>
