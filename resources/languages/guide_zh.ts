<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
<context>
    <name>Guide</name>
    <message>
        <source>One moment, please</source>
        <translation>请稍候</translation>
    </message>
    <message>
        <source>See the veins in your finger</source>
        <translation>看看您手指里的静脉</translation>
    </message>
    <message>
        <source>Choose a finger</source>
        <translation>请选择一根手指</translation>
    </message>
    <message>
        <source>Place your finger</source>
        <translation>请放上手指</translation>
    </message>
    <message>
        <source>Slide it further in</source>
        <translation>请再往里伸一些</translation>
    </message>
    <message>
        <source>Move it to the middle</source>
        <translation>请移到中间</translation>
    </message>
    <message>
        <source>A little further from the camera</source>
        <translation>请离摄像头远一点</translation>
    </message>
    <message>
        <source>One finger only</source>
        <translation>请只放一根手指</translation>
    </message>
    <message>
        <source>Hold still</source>
        <translation>请保持不动</translation>
    </message>
    <message>
        <source>Good. Lift your finger</source>
        <translation>很好，请抬起手指</translation>
    </message>
    <message>
        <source>Lift it, then place it again</source>
        <translation>请抬起手指，再放一次</translation>
    </message>
    <message>
        <source>Now this finger</source>
        <translation>请换这根手指</translation>
    </message>
    <message>
        <source>All done. Thank you</source>
        <translation>已完成，谢谢</translation>
    </message>
    <message>
        <source>Please try again</source>
        <translation>请再试一次</translation>
    </message>
    <message>
        <source>Again, and hold still for longer</source>
        <translation>请再放一次，多停留一会儿</translation>
    </message>
    <message>
        <source>Please use this finger</source>
        <translation>请使用这根手指</translation>
    </message>
    <message>
        <source>Someone else is expected</source>
        <translation>现在轮到的是另一位</translation>
    </message>
    <message>
        <source>That finger is enrolled already</source>
        <translation>这根手指已经登记过了</translation>
    </message>
    <message>
        <source>Please choose another name</source>
        <translation>请换一个名字</translation>
    </message>
    <message>
        <source>These are your veins</source>
        <translation>这是您的静脉</translation>
    </message>
    <message>
        <source>It’s you</source>
        <translation>认出您了</translation>
    </message>
    <message>
        <source>Not recognised</source>
        <translation>未能识别</translation>
    </message>
    <message>
        <source>You have been forgotten</source>
        <translation>您的数据已删除</translation>
    </message>
    <message>
        <source>The picture is not clear</source>
        <translation>图像不清晰</translation>
    </message>
    <message>
        <source>Something is wrong</source>
        <translation>出现了问题</translation>
    </message>
    <message>
        <source>Please ask the staff</source>
        <translation>请联系工作人员</translation>
    </message>
    <message>
        <source>Rest one finger lightly on the sensor</source>
        <translation>将一根手指轻放在传感器上</translation>
    </message>
    <message>
        <source>Enrol, and it will know you</source>
        <translation>登记后，它就能认出您</translation>
    </message>
    <message>
        <source>No pulse was seen</source>
        <translation>未检测到脉搏</translation>
    </message>
    <message>
        <source>Left thumb</source>
        <translation>左手拇指</translation>
    </message>
    <message>
        <source>Left index finger</source>
        <translation>左手食指</translation>
    </message>
    <message>
        <source>Left middle finger</source>
        <translation>左手中指</translation>
    </message>
    <message>
        <source>Left ring finger</source>
        <translation>左手无名指</translation>
    </message>
    <message>
        <source>Left little finger</source>
        <translation>左手小指</translation>
    </message>
    <message>
        <source>Right thumb</source>
        <translation>右手拇指</translation>
    </message>
    <message>
        <source>Right index finger</source>
        <translation>右手食指</translation>
    </message>
    <message>
        <source>Right middle finger</source>
        <translation>右手中指</translation>
    </message>
    <message>
        <source>Right ring finger</source>
        <translation>右手无名指</translation>
    </message>
    <message>
        <source>Right little finger</source>
        <translation>右手小指</translation>
    </message>
    <message>
        <source>Enrol me</source>
        <translation>我要登记</translation>
    </message>
    <message>
        <source>Forget me</source>
        <translation>删除我的数据</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>开始</translation>
    </message>
    <message>
        <source>Back</source>
        <translation>返回</translation>
    </message>
    <message>
        <source>Your name</source>
        <translation>您的名字</translation>
    </message>
    <message>
        <source>A guest’s veins are never saved</source>
        <translation>访客的静脉不会被保存</translation>
    </message>
    <message>
        <source>Simulated finger</source>
        <translation>模拟手指</translation>
    </message>
</context>
</TS>
