<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="ko">
<context>
    <name>Guide</name>
    <message>
        <source>One moment, please</source>
        <translation>잠시만 기다려 주세요</translation>
    </message>
    <message>
        <source>See the veins in your finger</source>
        <translation>손가락 속 정맥을 확인해 보세요</translation>
    </message>
    <message>
        <source>Choose a finger</source>
        <translation>손가락을 선택하세요</translation>
    </message>
    <message>
        <source>Place your finger</source>
        <translation>손가락을 올려 주세요</translation>
    </message>
    <message>
        <source>Slide it further in</source>
        <translation>조금 더 안쪽으로 넣어 주세요</translation>
    </message>
    <message>
        <source>Move it to the middle</source>
        <translation>가운데로 옮겨 주세요</translation>
    </message>
    <message>
        <source>A little further from the camera</source>
        <translation>카메라에서 조금 떨어뜨려 주세요</translation>
    </message>
    <message>
        <source>One finger only</source>
        <translation>손가락 하나만 올려 주세요</translation>
    </message>
    <message>
        <source>Hold still</source>
        <translation>움직이지 마세요</translation>
    </message>
    <message>
        <source>Good. Lift your finger</source>
        <translation>좋습니다. 손가락을 떼세요</translation>
    </message>
    <message>
        <source>Lift it, then place it again</source>
        <translation>뗐다가 다시 올려 주세요</translation>
    </message>
    <message>
        <source>Now this finger</source>
        <translation>이제 이 손가락입니다</translation>
    </message>
    <message>
        <source>All done. Thank you</source>
        <translation>완료되었습니다. 감사합니다</translation>
    </message>
    <message>
        <source>Please try again</source>
        <translation>다시 시도해 주세요</translation>
    </message>
    <message>
        <source>Again, and hold still for longer</source>
        <translation>다시 올리고 더 오래 기다려 주세요</translation>
    </message>
    <message>
        <source>Please use this finger</source>
        <translation>이 손가락을 사용해 주세요</translation>
    </message>
    <message>
        <source>Someone else is expected</source>
        <translation>다른 분의 차례입니다</translation>
    </message>
    <message>
        <source>That finger is enrolled already</source>
        <translation>이미 등록된 손가락입니다</translation>
    </message>
    <message>
        <source>Please choose another name</source>
        <translation>다른 이름을 입력해 주세요</translation>
    </message>
    <message>
        <source>These are your veins</source>
        <translation>당신의 정맥입니다</translation>
    </message>
    <message>
        <source>It’s you</source>
        <translation>본인이 맞습니다</translation>
    </message>
    <message>
        <source>Not recognised</source>
        <translation>인식되지 않았습니다</translation>
    </message>
    <message>
        <source>You have been forgotten</source>
        <translation>정보가 삭제되었습니다</translation>
    </message>
    <message>
        <source>The picture is not clear</source>
        <translation>영상이 선명하지 않습니다</translation>
    </message>
    <message>
        <source>Something is wrong</source>
        <translation>문제가 발생했습니다</translation>
    </message>
    <message>
        <source>Please ask the staff</source>
        <translation>직원에게 문의해 주세요</translation>
    </message>
    <message>
        <source>Rest one finger lightly on the sensor</source>
        <translation>손가락 하나를 센서에 가볍게 올려 주세요</translation>
    </message>
    <message>
        <source>Enrol, and it will know you</source>
        <translation>등록하면 당신을 알아봅니다</translation>
    </message>
    <message>
        <source>No pulse was seen</source>
        <translation>맥박이 감지되지 않았습니다</translation>
    </message>
    <message>
        <source>Left thumb</source>
        <translation>왼손 엄지</translation>
    </message>
    <message>
        <source>Left index finger</source>
        <translation>왼손 검지</translation>
    </message>
    <message>
        <source>Left middle finger</source>
        <translation>왼손 중지</translation>
    </message>
    <message>
        <source>Left ring finger</source>
        <translation>왼손 약지</translation>
    </message>
    <message>
        <source>Left little finger</source>
        <translation>왼손 새끼손가락</translation>
    </message>
    <message>
        <source>Right thumb</source>
        <translation>오른손 엄지</translation>
    </message>
    <message>
        <source>Right index finger</source>
        <translation>오른손 검지</translation>
    </message>
    <message>
        <source>Right middle finger</source>
        <translation>오른손 중지</translation>
    </message>
    <message>
        <source>Right ring finger</source>
        <translation>오른손 약지</translation>
    </message>
    <message>
        <source>Right little finger</source>
        <translation>오른손 새끼손가락</translation>
    </message>
    <message>
        <source>Enrol me</source>
        <translation>등록하기</translation>
    </message>
    <message>
        <source>Forget me</source>
        <translation>내 정보 삭제</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>시작</translation>
    </message>
    <message>
        <source>Back</source>
        <translation>뒤로</translation>
    </message>
    <message>
        <source>Your name</source>
        <translation>이름</translation>
    </message>
    <message>
        <source>A guest’s veins are never saved</source>
        <translation>방문자의 정맥은 저장되지 않습니다</translation>
    </message>
    <message>
        <source>Simulated finger</source>
        <translation>가상 손가락</translation>
    </message>
</context>
</TS>
