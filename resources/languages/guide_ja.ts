<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="ja">
<context>
    <name>Guide</name>
    <message>
        <source>One moment, please</source>
        <translation>少々お待ちください</translation>
    </message>
    <message>
        <source>See the veins in your finger</source>
        <translation>指の静脈を見てみましょう</translation>
    </message>
    <message>
        <source>Choose a finger</source>
        <translation>指を選んでください</translation>
    </message>
    <message>
        <source>Place your finger</source>
        <translation>指を置いてください</translation>
    </message>
    <message>
        <source>Slide it further in</source>
        <translation>もう少し奥へ入れてください</translation>
    </message>
    <message>
        <source>Move it to the middle</source>
        <translation>中央に合わせてください</translation>
    </message>
    <message>
        <source>A little further from the camera</source>
        <translation>カメラから少し離してください</translation>
    </message>
    <message>
        <source>One finger only</source>
        <translation>指は1本だけにしてください</translation>
    </message>
    <message>
        <source>Hold still</source>
        <translation>動かさないでください</translation>
    </message>
    <message>
        <source>Good. Lift your finger</source>
        <translation>読み取りました。指を離してください</translation>
    </message>
    <message>
        <source>Lift it, then place it again</source>
        <translation>一度離して、置き直してください</translation>
    </message>
    <message>
        <source>Now this finger</source>
        <translation>次はこの指です</translation>
    </message>
    <message>
        <source>All done. Thank you</source>
        <translation>完了しました</translation>
    </message>
    <message>
        <source>Please try again</source>
        <translation>もう一度お試しください</translation>
    </message>
    <message>
        <source>Again, and hold still for longer</source>
        <translation>もう一度、長めに置いてください</translation>
    </message>
    <message>
        <source>Please use this finger</source>
        <translation>この指を使ってください</translation>
    </message>
    <message>
        <source>Someone else is expected</source>
        <translation>別の方の順番です</translation>
    </message>
    <message>
        <source>That finger is enrolled already</source>
        <translation>その指は登録済みです</translation>
    </message>
    <message>
        <source>Please choose another name</source>
        <translation>別の名前にしてください</translation>
    </message>
    <message>
        <source>These are your veins</source>
        <translation>これがあなたの静脈です</translation>
    </message>
    <message>
        <source>It’s you</source>
        <translation>ご本人です</translation>
    </message>
    <message>
        <source>Not recognised</source>
        <translation>認識できませんでした</translation>
    </message>
    <message>
        <source>You have been forgotten</source>
        <translation>データを削除しました</translation>
    </message>
    <message>
        <source>The picture is not clear</source>
        <translation>画像が鮮明ではありません</translation>
    </message>
    <message>
        <source>Something is wrong</source>
        <translation>問題が発生しました</translation>
    </message>
    <message>
        <source>Please ask the staff</source>
        <translation>係員にお声がけください</translation>
    </message>
    <message>
        <source>Rest one finger lightly on the sensor</source>
        <translation>指を1本、センサーに軽く置いてください</translation>
    </message>
    <message>
        <source>Enrol, and it will know you</source>
        <translation>登録すると、あなたを見分けます</translation>
    </message>
    <message>
        <source>No pulse was seen</source>
        <translation>脈拍を検出できませんでした</translation>
    </message>
    <message>
        <source>Left thumb</source>
        <translation>左手の親指</translation>
    </message>
    <message>
        <source>Left index finger</source>
        <translation>左手の人差し指</translation>
    </message>
    <message>
        <source>Left middle finger</source>
        <translation>左手の中指</translation>
    </message>
    <message>
        <source>Left ring finger</source>
        <translation>左手の薬指</translation>
    </message>
    <message>
        <source>Left little finger</source>
        <translation>左手の小指</translation>
    </message>
    <message>
        <source>Right thumb</source>
        <translation>右手の親指</translation>
    </message>
    <message>
        <source>Right index finger</source>
        <translation>右手の人差し指</translation>
    </message>
    <message>
        <source>Right middle finger</source>
        <translation>右手の中指</translation>
    </message>
    <message>
        <source>Right ring finger</source>
        <translation>右手の薬指</translation>
    </message>
    <message>
        <source>Right little finger</source>
        <translation>右手の小指</translation>
    </message>
    <message>
        <source>Enrol me</source>
        <translation>登録する</translation>
    </message>
    <message>
        <source>Forget me</source>
        <translation>データを削除</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>開始</translation>
    </message>
    <message>
        <source>Back</source>
        <translation>戻る</translation>
    </message>
    <message>
        <source>Your name</source>
        <translation>お名前</translation>
    </message>
    <message>
        <source>A guest’s veins are never saved</source>
        <translation>ゲストの静脈は保存されません</translation>
    </message>
    <message>
        <source>Simulated finger</source>
        <translation>模擬の指</translation>
    </message>
</context>
</TS>
