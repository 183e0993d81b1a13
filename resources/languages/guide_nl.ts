<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="nl">
<context>
    <name>Guide</name>
    <message>
        <source>One moment, please</source>
        <translation>Een ogenblik</translation>
    </message>
    <message>
        <source>See the veins in your finger</source>
        <translation>Bekijk de aderen in uw vinger</translation>
    </message>
    <message>
        <source>Choose a finger</source>
        <translation>Kies een vinger</translation>
    </message>
    <message>
        <source>Place your finger</source>
        <translation>Leg uw vinger neer</translation>
    </message>
    <message>
        <source>Slide it further in</source>
        <translation>Schuif iets verder</translation>
    </message>
    <message>
        <source>Move it to the middle</source>
        <translation>Schuif naar het midden</translation>
    </message>
    <message>
        <source>A little further from the camera</source>
        <translation>Iets verder van de camera</translation>
    </message>
    <message>
        <source>One finger only</source>
        <translation>Eén vinger tegelijk</translation>
    </message>
    <message>
        <source>Hold still</source>
        <translation>Houd stil</translation>
    </message>
    <message>
        <source>Good. Lift your finger</source>
        <translation>Goed. Til uw vinger op</translation>
    </message>
    <message>
        <source>Lift it, then place it again</source>
        <translation>Til op en leg opnieuw neer</translation>
    </message>
    <message>
        <source>Now this finger</source>
        <translation>Nu deze vinger</translation>
    </message>
    <message>
        <source>All done. Thank you</source>
        <translation>Klaar. Dank u wel</translation>
    </message>
    <message>
        <source>Please try again</source>
        <translation>Probeer het opnieuw</translation>
    </message>
    <message>
        <source>Again, and hold still for longer</source>
        <translation>Nog eens, en houd langer stil</translation>
    </message>
    <message>
        <source>Please use this finger</source>
        <translation>Gebruik deze vinger</translation>
    </message>
    <message>
        <source>Someone else is expected</source>
        <translation>Er wordt iemand anders verwacht</translation>
    </message>
    <message>
        <source>That finger is enrolled already</source>
        <translation>Die vinger is al geregistreerd</translation>
    </message>
    <message>
        <source>Please choose another name</source>
        <translation>Kies een andere naam</translation>
    </message>
    <message>
        <source>These are your veins</source>
        <translation>Dit zijn uw aderen</translation>
    </message>
    <message>
        <source>It’s you</source>
        <translation>U bent het</translation>
    </message>
    <message>
        <source>Not recognised</source>
        <translation>Niet herkend</translation>
    </message>
    <message>
        <source>You have been forgotten</source>
        <translation>Uw gegevens zijn gewist</translation>
    </message>
    <message>
        <source>The picture is not clear</source>
        <translation>Het beeld is niet helder</translation>
    </message>
    <message>
        <source>Something is wrong</source>
        <translation>Er is iets mis</translation>
    </message>
    <message>
        <source>Please ask the staff</source>
        <translation>Vraag het een medewerker</translation>
    </message>
    <message>
        <source>Rest one finger lightly on the sensor</source>
        <translation>Leg één vinger losjes op de sensor</translation>
    </message>
    <message>
        <source>Enrol, and it will know you</source>
        <translation>Registreer u, dan wordt u herkend</translation>
    </message>
    <message>
        <source>No pulse was seen</source>
        <translation>Geen hartslag gezien</translation>
    </message>
    <message>
        <source>Left thumb</source>
        <translation>Linkerduim</translation>
    </message>
    <message>
        <source>Left index finger</source>
        <translation>Linkerwijsvinger</translation>
    </message>
    <message>
        <source>Left middle finger</source>
        <translation>Linkermiddelvinger</translation>
    </message>
    <message>
        <source>Left ring finger</source>
        <translation>Linkerringvinger</translation>
    </message>
    <message>
        <source>Left little finger</source>
        <translation>Linkerpink</translation>
    </message>
    <message>
        <source>Right thumb</source>
        <translation>Rechterduim</translation>
    </message>
    <message>
        <source>Right index finger</source>
        <translation>Rechterwijsvinger</translation>
    </message>
    <message>
        <source>Right middle finger</source>
        <translation>Rechtermiddelvinger</translation>
    </message>
    <message>
        <source>Right ring finger</source>
        <translation>Rechterringvinger</translation>
    </message>
    <message>
        <source>Right little finger</source>
        <translation>Rechterpink</translation>
    </message>
    <message>
        <source>Enrol me</source>
        <translation>Registreer mij</translation>
    </message>
    <message>
        <source>Forget me</source>
        <translation>Vergeet mij</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>Start</translation>
    </message>
    <message>
        <source>Back</source>
        <translation>Terug</translation>
    </message>
    <message>
        <source>Your name</source>
        <translation>Uw naam</translation>
    </message>
    <message>
        <source>A guest’s veins are never saved</source>
        <translation>Gasten worden nooit opgeslagen</translation>
    </message>
    <message>
        <source>Simulated finger</source>
        <translation>Gesimuleerde vinger</translation>
    </message>
</context>
</TS>
