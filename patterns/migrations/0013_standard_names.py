from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("patterns", "0012_stream_turns")]

    operations = [
        migrations.RenameModel("OwnProfile", "CustomProfile"),
        migrations.RenameField("setup", "kept", "base_file"),
        migrations.RenameField("round", "state", "revision"),
        migrations.RenameField("pool", "state", "revision"),
        migrations.RenameField("release", "state", "revision"),
    ]
