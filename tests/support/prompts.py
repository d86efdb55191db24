"""Skills and prompts in five languages, written and labelled by a model."""

SKILLS = {
    "pdf-forms": "Fills in PDF forms and extracts their fields. Use for scanned or fillable PDF documents.",
    "review-migration": "Reviews a database migration for locks, data loss and a missing rollback.",
    "release-notes": "Writes release notes from the merged pull requests since the last tag.",
    "rotate-certificates": "Renews TLS certificates before they expire, and reloads the ingress.",
    "forecast": "Looks up the weather forecast for a city.",
    "rechnungspruefung": "Prüft Eingangsrechnungen auf Pflichtangaben und die richtige Umsatzsteuer.",
    "vertrag-kuendigen": "Erstellt die Kündigung für einen Vertrag und berechnet die Frist.",
    "reisekosten": "Hilft bei der Abrechnung von Dienstreisen: Belege, Pauschalen und Kilometergeld.",
    "urlaub": "Stellt einen Antrag auf Urlaub und zeigt, wie viele Tage noch übrig sind.",
    "datenschutz": "Schreibt eine Datenschutzerklärung nach der DSGVO. Nutze dies, wenn eine Datei fehlt.",
    "fapiao": "审核增值税发票，核对金额和税号。当用户需要检查发票文件时使用。",
    "zhoubao": "根据本周的工作记录生成周报，并发送给团队。",
    "qianyi": "编写数据库迁移脚本，检查索引和回滚方案，修复迁移错误。",
    "gijiroku": "会議の録音から議事録を作成し、決定事項をまとめます。",
    "keihi": "領収書を読み取り、経費精算の申請ファイルを作成します。",
    "gyeyakseo": "계약서를 검토하고 위험한 조항을 찾아 수정합니다.",
}

RELATED = {
    "Fill in this PDF form for me": "pdf-forms",
    "帮我填写这个PDF form": "pdf-forms",
    "Is this migration safe, or will it lock the table?": "review-migration",
    "write the releaseNotes for 2.4": "release-notes",
    "our TLS certificate expires on Friday": "rotate-certificates",
    "What's the weather in Oslo?": "forecast",
    "Bitte prüfe diese Rechnung": "rechnungspruefung",
    "Kannst du die Rechnungen pruefen?": "rechnungspruefung",
    "Ist die Umsatzsteuer auf der Eingangsrechnung richtig?": "rechnungspruefung",
    "Ich möchte meine Verträge kündigen": "vertrag-kuendigen",
    "Wie lang ist die Kündigungsfrist für meinen Mietvertrag?": "vertrag-kuendigen",
    "Mach mir die Reisekostenabrechnung für Hamburg": "reisekosten",
    "Urlaubsantrag stellen": "urlaub",
    "Wir brauchen eine Datenschutzerklaerung": "datenschutz",
    "帮我审核一下这张发票": "fapiao",
    "帮我写周报": "zhoubao",
    "给订单表写一个数据库迁移": "qianyi",
    "昨日の会議の議事録を作ってください": "gijiroku",
    "この領収書で経費精算をお願いします": "keihi",
    "이 계약서 좀 검토해줘": "gyeyakseo",
}

UNRELATED = """\
hi
thanks, that worked!
ok go ahead
Good morning, how are you?
tell me a joke
What is the capital of Australia?
who are you
looks good to me
never mind
continue
fix the failing test
fix this bug
rename this variable to count
add a comment to this function
why does this throw an error?
what does this file do
make it faster
run the tests again
undo the last change
fix the typo in the README
write a function that reverses a string
remove the unused imports
can you clean this up a bit
the build is broken, please take a look
Hallo, wie geht es dir?
Danke, das hat funktioniert
Guten Morgen!
Erzähl mir einen Witz
Was ist die Hauptstadt von Australien?
Behebe den Fehler in dieser Datei
Benenne die Variable um
Schreibe eine Funktion, die eine Liste sortiert
Warum schlägt der Test fehl?
Erstelle eine neue Datei
Zeig mir, wie viele Zeilen das sind
Was soll ich heute Abend kochen?
你好，最近怎么样？
谢谢，可以了
给我讲个笑话
修复这个文件里的错误
帮我检查一下这段代码
写一个排序函数
今天晚上吃什么
こんにちは、元気ですか
ありがとうございます
このファイルのバグを修正してください
新しい関数を作成して
안녕하세요
이 파일의 버그를 수정해줘
오늘 점심 뭐 먹을까""".splitlines()
