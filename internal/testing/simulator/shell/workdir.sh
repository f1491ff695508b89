# Makes $dir, and gives the directories that are new to $account.
if [ ! -d "$dir" ]; then
	top=$dir
	until [ -d "$(dirname "$top")" ]; do top=$(dirname "$top"); done
	mkdir -p "$dir" && chown -R "$account:$account" "$top"
fi
