"""Words that say little about which skill is meant."""

ENGLISH_STOP_WORDS = """
a about above actually after again against all almost already also always am an and another any anyone
anything anyway are aren around as at be because been before being below between both but by bye can
cannot cheers could couldn did didn do does doesn doing don done down during each either else etc even
ever every everything few for from further get gets getting give goodbye got had hadn has hasn have haven
having he hello her here hers hey hi him his hmm how however i if in into is isn it its itself just let
lets like ll lol many may maybe me might mine more most much must my myself need needs no nope nor not
nothing now of off oh ok okay on once one only onto or other others our ours out over own perhaps please
pls quite rather re really same shall she should shouldn so some someone something sorry still such sure
than thank thanks that the their them then there these they thing things this those though through thx to
too under until up upon us ve very via want wants was wasn we were weren what whatever when where whether
which while who whom whose why will with within without won would wouldn yeah yep yes yet you your yours
yourself
"""

GERMAN_STOP_WORDS = """
aber alle allem allen aller alles als andere anderen auch auf aus bei beim bereits bin bis bist bitte
bloss brauche brauchen da dabei dafuer daher damit danach danke dann daran darauf darf darin das dass
davon dazu dein deine dem den denn der deren des deshalb dessen dich die dies diese diesem diesen dieser
dieses dir doch dort du durch eben eigentlich ein eine einem einen einer eines einfach einige einmal er es
etwa etwas euch euer fuer ganz gar gegen geht gehts gerade gern gerne gewesen gib gibt hab habe haben
haette hallo hast hat hatte hatten hier hin ich ihm ihn ihnen ihr ihre ihrem ihren ihrer im immer ins ist
ja jede jedem jeden jeder jedes jemand jetzt kann kannst kein keine keinen koennen koennte koenntest lass
mach mache machen macht mal man mehr mein meine meinem meinen meiner meines mich mir mit moechte moechten
moin muessen muss musst nach nee nein nicht nichts noch nochmal nun nur ob oder ohne schon sehr sein seine
seinen seiner seit selbst servus sich sie sind soll sollen sollte sollten sondern sonst sowie tschuess
ueber um und uns unser unsere unserem unseren unserer unter viel viele vielen vielleicht vom von vor waere
wann war waren warum weil welche welchem welchen welcher welches wem wen wenn wer werde werden weshalb wie
wieder wieso wir wird wo wollen worden wuerde wurde wurden zu zum zur zwar zwischen
"""

# Small talk and the words of any coding session. They count in a ranking, but no offer rests on them.
ENGLISH_EVERYDAY = """
able add afternoon ahead amazing answer anymore argument array awesome bad better big bit branch break
broken bug build call change check class clean code comment compile continue cool correct crash create
current day debug delete directory easy edit error evening everyone example exception explain fail false
fast file find fine finish fix folder fresh fun function funny give go going good great happen happy help
hope idea implement import instead issue keep know last later line list little look loop lot love made make
mean meant message method mind mistake moment morning move name never new next nice night null number old
open output parameter part perfect please print problem proceed put question quick read readable ready
refactor remove rename repeat replace result retry return revert right run said save say script see sense
set setup short show simple simplify sound start step stop string take talk tell test think thought throw
time today told tomorrow true try typo undefined understand undo unused update use value variable version
wait warning way week weekend welcome well went work worry write wrong yesterday
"""

GERMAN_EVERYDAY = """
abend aendern aktualisieren aktuell alt anfangen anlegen anpassen antwort anzeigen arbeit argument aufgabe
aufraeumen aufruf ausfuehren ausgabe bearbeiten bedeuten beheben beispiel bekommen benenne benutzen besser
bleiben code dank datei daten denken einfuegen eintrag entfernen ergaenzen ergebnis erklaeren ersetzen
erstellen erzaehlen erzeugen fall falsch fehl fehler fehlermeldung fehlgeschlagen fehlschlagen fertig
finden frage fuege funktion funktionieren geben gehen genau gestern glauben gleich gross gut helfen heute
hilfe hinzu hinzufuegen idee jahr kaputt klar klasse klein kommen kommentar korrigieren kurz lang lassen
laufen lesbar lesen letzte liegen liste loeschen loesung methode moeglich morgen nacht naechste name
nehmen neu nutzen nutzer oeffnen ordner passen passieren prima problem projekt quellcode reparieren
richtig rueckgaengig sagen schauen schlaegt schlagen schleife schnell schoen schreiben schritt sehen spaet
speichern starten stehen stelle stimmen super tag teil tippfehler toll uhr umbenennen variable verbessern
vereinfachen verschieben verstehen versuchen verwenden verzeichnis warten weiter wert wichtig wirklich
wissen woche wochenende zeigen zeile zeit zurueck
"""

# These part a run of CJK letters, so that no pair of letters straddles one.
CJK_STOP_WORDS = """
的 了 吗 呢 吧 啊 呀 嗎 我 你 您 他 她 它 们 們 这 這 那 是 在 和 与 與 或 把 被 给 給 很 也 都 就 还 還
请 請 帮 幫 个 個 一下 一个 一個 一些 一份 什么 什麼 怎么 怎麼 怎么样 怎麼樣 为什么 為什麼 如何 可以
能不能 需要 想要 没有 沒有 是否 然后 然後 但是 因为 所以 如果 已经 现在 現在 谢谢 謝謝 你好 您好 好的 再见
进行 進行 用于 以及 这些 哪些 哪里 저 나 좀 이 그 것 수 를 을 은 는 안녕하세요 감사합니다 고마워 고마워요
어떻게 무엇 뭐야 어때 어때요 주세요 해줘 해주세요
"""

CJK_EVERYDAY = """
今天 明天 昨天 早上 晚上 周末 不错 继续 繼續 问题 問題 帮助 时间 工作 代码 代碼 程式 程序 文件 檔案 函数
函數 方法 变量 變數 参数 错误 錯誤 报错 修复 修復 修改 更改 删除 刪除 添加 增加 创建 建立 生成 使用 运行
執行 执行 测试 測試 失败 失敗 解释 解釋 说明 检查 查看 看看 重构 命名 重命名 注释 循环 更新 实现 编写 拼写
项目 用户 内容 功能 简单 撤销 列表 返回 今日 明日 昨日 元気 週末 質問 作業 関数 変数 引数 修正 変更 削除
追加 作成 実行 実装 説明 確認 名前 場合 コード ファイル エラー バグ テスト コメント メソッド クラス ループ
リファクタリング タイポ ユーザー プロジェクト 오늘 내일 계속 문제 질문 코드 파일 함수 변수 오류 에러 버그
수정 변경 삭제 추가 생성 작성 실행 테스트 실패 설명 확인 이름 사용 주석 오타 리팩터링 리팩토링 一段 这段
這段 分支 结果 結果 处理 處理 知道 觉得 東西 东西 辛苦 意味 結構 疲れ ブランチ 브랜치
결과
"""

KOREAN_ENDINGS = """
해주세요 합니다 입니다 하세요 해줘 에서 으로 에게 까지 부터 하는 하고 하기 해요 할 한 해 을 를 은 는 이 가
의 에 로 와 과 도
"""
