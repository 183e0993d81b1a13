<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="es">
<context>
    <name>Guide</name>
    <message>
        <source>One moment, please</source>
        <translation>Un momento, por favor</translation>
    </message>
    <message>
        <source>See the veins in your finger</source>
        <translation>Vea las venas de su dedo</translation>
    </message>
    <message>
        <source>Choose a finger</source>
        <translation>Elija un dedo</translation>
    </message>
    <message>
        <source>Place your finger</source>
        <translation>Coloque el dedo</translation>
    </message>
    <message>
        <source>Slide it further in</source>
        <translation>Métalo un poco más</translation>
    </message>
    <message>
        <source>Move it to the middle</source>
        <translation>Muévalo al centro</translation>
    </message>
    <message>
        <source>A little further from the camera</source>
        <translation>Un poco más lejos de la cámara</translation>
    </message>
    <message>
        <source>One finger only</source>
        <translation>Solo un dedo</translation>
    </message>
    <message>
        <source>Hold still</source>
        <translation>No lo mueva</translation>
    </message>
    <message>
        <source>Good. Lift your finger</source>
        <translation>Bien. Levante el dedo</translation>
    </message>
    <message>
        <source>Lift it, then place it again</source>
        <translation>Levántelo y vuelva a colocarlo</translation>
    </message>
    <message>
        <source>Now this finger</source>
        <translation>Ahora este dedo</translation>
    </message>
    <message>
        <source>All done. Thank you</source>
        <translation>Listo. Gracias</translation>
    </message>
    <message>
        <source>Please try again</source>
        <translation>Inténtelo de nuevo</translation>
    </message>
    <message>
        <source>Again, and hold still for longer</source>
        <translation>Otra vez, y déjelo quieto más tiempo</translation>
    </message>
    <message>
        <source>Please use this finger</source>
        <translation>Use este dedo, por favor</translation>
    </message>
    <message>
        <source>Someone else is expected</source>
        <translation>Se espera a otra persona</translation>
    </message>
    <message>
        <source>That finger is enrolled already</source>
        <translation>Ese dedo ya está registrado</translation>
    </message>
    <message>
        <source>Please choose another name</source>
        <translation>Elija otro nombre</translation>
    </message>
    <message>
        <source>These are your veins</source>
        <translation>Estas son sus venas</translation>
    </message>
    <message>
        <source>It’s you</source>
        <translation>Es usted</translation>
    </message>
    <message>
        <source>Not recognised</source>
        <translation>No reconocido</translation>
    </message>
    <message>
        <source>You have been forgotten</source>
        <translation>Sus datos se han borrado</translation>
    </message>
    <message>
        <source>The picture is not clear</source>
        <translation>La imagen no es nítida</translation>
    </message>
    <message>
        <source>Something is wrong</source>
        <translation>Algo va mal</translation>
    </message>
    <message>
        <source>Please ask the staff</source>
        <translation>Avise al personal</translation>
    </message>
    <message>
        <source>Rest one finger lightly on the sensor</source>
        <translation>Apoye un dedo suavemente en el sensor</translation>
    </message>
    <message>
        <source>Enrol, and it will know you</source>
        <translation>Regístrese y le reconocerá</translation>
    </message>
    <message>
        <source>No pulse was seen</source>
        <translation>No se detectó el pulso</translation>
    </message>
    <message>
        <source>Left thumb</source>
        <translation>Pulgar izquierdo</translation>
    </message>
    <message>
        <source>Left index finger</source>
        <translation>Índice izquierdo</translation>
    </message>
    <message>
        <source>Left middle finger</source>
        <translation>Dedo medio izquierdo</translation>
    </message>
    <message>
        <source>Left ring finger</source>
        <translation>Anular izquierdo</translation>
    </message>
    <message>
        <source>Left little finger</source>
        <translation>Meñique izquierdo</translation>
    </message>
    <message>
        <source>Right thumb</source>
        <translation>Pulgar derecho</translation>
    </message>
    <message>
        <source>Right index finger</source>
        <translation>Índice derecho</translation>
    </message>
    <message>
        <source>Right middle finger</source>
        <translation>Dedo medio derecho</translation>
    </message>
    <message>
        <source>Right ring finger</source>
        <translation>Anular derecho</translation>
    </message>
    <message>
        <source>Right little finger</source>
        <translation>Meñique derecho</translation>
    </message>
    <message>
        <source>Enrol me</source>
        <translation>Registrarme</translation>
    </message>
    <message>
        <source>Forget me</source>
        <translation>Borrar mis datos</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>Empezar</translation>
    </message>
    <message>
        <source>Back</source>
        <translation>Atrás</translation>
    </message>
    <message>
        <source>Your name</source>
        <translation>Su nombre</translation>
    </message>
    <message>
        <source>A guest’s veins are never saved</source>
        <translation>Las venas de invitados no se guardan</translation>
    </message>
    <message>
        <source>Simulated finger</source>
        <translation>Dedo simulado</translation>
    </message>
</context>
</TS>
