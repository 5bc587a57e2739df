ALTER TABLE sample.author RENAME name TO full_name;
